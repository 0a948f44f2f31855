"""The edit that silences a finding with a `dd-ignore` comment in the file's own syntax."""

import re
from pathlib import PurePosixPath

from lsprotocol import types

from deltadictum_core.api.checks import MARKER, ignored_topics
from deltadictum_lsp.workspace.document import Document
from deltadictum_lsp.workspace.text import Text

_MARKUP, _SLASHES, _BLOCK, _HASH = "<!-- {} -->", "// {}", "/* {} */", "# {}"
# Each form of comment, with the extensions, file names and editors' language names that take it.
_LANGUAGES = {
    _HASH: """py pyi pyx python rb ruby rake gemfile rakefile sh bash zsh fish shellscript pl pm
        perl r jl julia ex exs elixir nim cr nix tf tfvars hcl terraform toml yaml yml cfg conf
        properties env gitignore gitattributes dockerignore editorconfig dockerfile containerfile
        makefile make mk cmake bzl bazel ps1 psm1 powershell graphql gql coffee tcl awk gd""",
    _SLASHES: """c h cc cpp cxx hh hpp cu m mm cs csharp java kt kts kotlin scala groovy gradle go
        rs rust swift dart zig js mjs cjs jsx javascript javascriptreact ts mts cts tsx typescript
        typescriptreact php proto prisma scss sass less jsonc json5 fs fsx fsharp sol v sv glsl""",
    "-- {}": "sql lua hs haskell elm purs adb ads ada vhd vhdl",
    "; {}": "el lisp emacs-lisp clj cljs cljc edn clojure scm scheme rkt ini asm",
    "% {}": "tex sty latex erl hrl erlang matlab",
    _MARKUP: "html htm xhtml xml xsl svg xaml csproj plist md markdown vue svelte astro",
    _BLOCK: "css",
    "(* {} *)": "ml mli ocaml pas pascal",
    "{{# {} #}}": "j2 jinja jinja2 twig njk",
    "{{{{! {} }}}}": "hbs handlebars mustache",
    "<%# {} %>": "erb ejs",
    '" {}': "vim vimrc",
    "' {}": "vb vbs bas",
    "! {}": "f90 f95 f03 fortran",
    "REM {}": "bat cmd dosbatch",
    ".. {}": "rst restructuredtext",
}
_FORMS = {name: form for form, names in _LANGUAGES.items() for name in names.split()}
_INTERPRETERS = dict.fromkeys(("node", "deno", "bun", "tsx", "php", "swift", "groovy"), _SLASHES)
_INTERPRETERS |= {"lua": _FORMS["lua"], "luajit": _FORMS["lua"], "escript": _FORMS["erl"]}
_EMBEDDED = {"script": _SLASHES, "style": _BLOCK}
_MUST_COME_FIRST = ("#!", "<?")


def ignore_edit(document: Document, line: int, topic: str) -> types.TextEdit | None:
    """The edit that adds the comment; None where none can go, as in JSON or continued lines."""
    text, form = document.text, _comment_form(document, line)
    if form is None:
        return None
    source, above = text.line(line), text.line(line - 1) if line else ""
    opening = form.format(f"{MARKER}\0").partition("\0")[0]
    if above.lstrip().startswith(opening) and ignored_topics(above):
        # A second comment in between would part the first from its line.
        return _insertion(text, line - 1, above.index(MARKER) + len(MARKER), f" {topic},")
    comment = form.format(f"{MARKER} {topic}")
    if above.endswith("\\"):
        fits = not source.endswith("\\") and topic in ignored_topics(f"{source}  {comment}")
        return _insertion(text, line, len(source), f"  {comment}") if fits else None
    if line == 0 and source.startswith(_MUST_COME_FIRST):
        return None
    indent = source[: len(source) - len(source.lstrip(" \t"))]
    return _insertion(text, line, 0, indent + comment + text.line_end)


def _insertion(text: Text, line: int, column: int, new: str) -> types.TextEdit:
    return types.TextEdit(range=text.span(line, column, column), new_text=new)


def _comment_form(document: Document, line: int) -> str | None:
    name = PurePosixPath(document.path).name.lower()
    # The extension comes first, since an editor may call any file plain text.
    form = _FORMS.get(name.rpartition(".")[2]) or _FORMS.get(document.language)
    if document.text.content.startswith("#!"):
        words = re.findall(r"[a-z]+", document.text.line(0))
        return form or next((_INTERPRETERS[w] for w in words if w in _INTERPRETERS), _HASH)
    if name.startswith(("dockerfile.", ".env.")):
        return form or _HASH
    if form == _MARKUP and name.endswith((".html", ".htm", ".vue", ".svelte", ".astro")):
        before = "\n".join(document.text.lines[:line]).lower()
        for tag, inner in _EMBEDDED.items():
            if before.rfind(f"<{tag}") > before.rfind(f"</{tag}"):
                return inner
    return form
