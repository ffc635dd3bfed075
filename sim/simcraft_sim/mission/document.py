"""A mission's text or bytes, as people save them, to a tree. It opens no other file and no connection."""

import json
import re
from pathlib import Path
from typing import Any

from lxml import etree

from simcraft_sim.mission.layout import NAMESPACE, qualified
from simcraft_sim.mission.problems import Problem, ProblemError

MAX_BYTES, MAX_TAGS, MAX_ATTRIBUTES = 32 << 20, 1 << 20, 256
MAX_DEPTH = 256  # libxml2's own

_DECLARATION = re.compile(rb"<\?xml\s[^<>]*\?>")
_ENCODING = re.compile(rb"""encoding\s*=\s*["'](?!utf|unicode)([\w.-]+)""", re.IGNORECASE)


def read_bytes(path: str | Path) -> bytes:
    try:
        with Path(path).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ProblemError(Problem(0, "", "unsupported", f"cannot read the file: {error.strerror}")) from None


def root_of(xml: str | bytes) -> Any:
    if len(xml) > MAX_BYTES:
        raise _over_limit(f"{MAX_BYTES >> 20} MB")
    data, encoding = _encoded(xml)
    if data.count(b"<") > MAX_TAGS:
        raise _over_limit(f"{MAX_TAGS:,} tags")
    # Malmo lets white space or a comment come before the declaration. XML does not, but needs no declaration.
    data = _DECLARATION.sub(lambda found: b"\n" * found[0].count(b"\n"), data, count=1)
    try:
        parser = etree.XMLParser(encoding=encoding, resolve_entities=False, remove_comments=True, remove_pis=True)
        root: Any = etree.fromstring(data, parser)
    except LookupError:
        raise _invalid(1, f"the encoding {encoding[:40]} is unknown; save the file as UTF-8") from None
    except etree.XMLSyntaxError as error:
        cause = str(error.msg).split(", line ")[0].strip()
        if "Excessive depth" in cause:
            raise _over_limit(f"{MAX_DEPTH} levels of nesting") from None
        advice = "; save the file as UTF-8" * ("encoding" in cause)
        raise _invalid(error.lineno or 1, f"malformed: {cause}{advice}") from None
    if root.getroottree().docinfo.doctype:
        raise _invalid(root.sourceline, "a mission cannot have a DOCTYPE; remove it")
    if root.tag != qualified("Mission"):
        raise _invalid(root.sourceline, f'the root must be <Mission xmlns="{NAMESPACE}">')
    if root.xpath(f"//*/@*[{MAX_ATTRIBUTES + 1}]"):  # lxml takes the square of their number to list them
        raise _over_limit(f"{MAX_ATTRIBUTES} attributes in an element")
    return root


def _encoded(xml: str | bytes) -> tuple[bytes, str]:
    """A string, a byte-order mark and the zeros of UTF-16 all overrule the declaration, which people leave as it is."""
    if isinstance(xml, bytes):
        if (encoding := json.detect_encoding(xml)) == "utf-8":
            declared = (declaration := _DECLARATION.search(xml)) and _ENCODING.search(declaration[0])
            return xml, declared[1].decode() if declared else encoding
        try:
            xml = xml.decode(encoding)
        except UnicodeDecodeError as error:
            raise _invalid(1, f"it starts as {error.encoding}, but has {error.reason}; save it as UTF-8") from None
    return xml.removeprefix("\ufeff").encode(errors="surrogatepass"), "utf-8"


def _invalid(line: int, message: str) -> ProblemError:
    return ProblemError(Problem(line, "Mission", "invalid", message))


def _over_limit(limit: str) -> ProblemError:
    return ProblemError(Problem(0, "Mission", "unsupported", f"the mission is over the limit of {limit}"))
