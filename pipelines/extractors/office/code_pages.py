"""The numbers by which Office and RTF files name an encoding."""

import codecs


def codec(code_page: int) -> str:
    """Python's name for a Windows code page."""
    named = {1200: "utf-16-le", 10000: "mac-roman", 10007: "mac-cyrillic", 10029: "mac-latin2", 32768: "mac-roman"}
    try:
        return codecs.lookup(named.get(code_page, f"cp{code_page}")).name
    except LookupError:
        return "cp1252"
