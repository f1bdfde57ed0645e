"""What each element means to a reader of text."""

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

# Each is a step in the path of the blocks inside it. So is a custom element, which nearly always lays out a page.
CONTAINERS = frozenset({
    "address", "article", "aside", "center", "details", "dialog", "div", "dl", "fieldset", "figure", "footer", "form",
    "header", "main", "menu", "nav", "ol", "p", "pre", "search", "section", "table", "td", "tr", "ul",
})  # fmt: skip

# These part blocks. "text" is SVG's.
BLOCKS = CONTAINERS | {
    *HEADINGS, "blockquote", "body", "caption", "dd", "dir", "dt", "figcaption", "hgroup", "hr", "legend", "li",
    "listing", "plaintext", "summary", "text", "th", "xmp",
}  # fmt: skip

KINDS = {**{tag: tag for tag in HEADINGS}, "dt": "term", "summary": "term", "pre": "code", "xmp": "code"}

# Drawn as boxes within a line, so they part words but not blocks.
BOXES = frozenset({"button", "label", "svg", "math", "mtd"})

# Their text is not shown, but their links are followed.
SILENT = frozenset({
    "annotation", "annotation-xml", "audio", "canvas", "defs", "desc", "metadata", "noscript", "object", "rp", "rt",
    "video",
})  # fmt: skip

DECLARATIONS = frozenset({"link", "meta", "script", "title"})

DATES = frozenset({"time", "relative-time", "abbr"})

# The attribute that holds the address of what an element embeds.
EMBEDS = {"frame": "src", "iframe": "src", "embed": "src", "object": "data"}

# Nothing inside these is read. The parser's names for nodes that are no elements start with a hyphen.
CLOSED = DECLARATIONS | {
    "-", "-comment", "-doctype", "area", "base", "br", "datalist", "embed", "frame", "iframe", "img", "input",
    "noembed", "noframes", "select", "style", "template", "textarea",
}  # fmt: skip

# These mean nothing unless an attribute says so. Most elements of most pages are among them.
PLAIN = frozenset({
    "abbr", "acronym", "b", "cite", "code", "em", "font", "i", "kbd", "samp", "small", "span", "strong", "tbody",
    "thead", "tt", "u", "var",
})  # fmt: skip
