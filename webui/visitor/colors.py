"""A profile's colours, as the custom properties from which tokens.css derives all others."""

from sites.settings.web import Colors

MIDDLE = 0.179  # the luminance against which black and white have the same contrast


def color_properties(colors: Colors, theme: str) -> dict[str, str]:
    """The background decides whether the colours are a light or a dark scheme, whichever theme they were given for."""
    ground = luminance(colors.background) if colors.background else None
    scheme = theme if ground is None else "dark" if ground < MIDDLE else "light"
    given = colors.model_dump(exclude_none=True) | ({} if ground is None else {"ground": ground})
    return {"color-scheme": scheme} | {f"--{scheme}-{part}": str(value) for part, value in given.items()}


def luminance(color: str) -> float:
    """As WCAG defines it, of "#rrggbb"."""
    channels = (byte / 255 for byte in bytes.fromhex(color[1:]))
    red, green, blue = (each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in channels)
    return round(0.2126 * red + 0.7152 * green + 0.0722 * blue, 4)
