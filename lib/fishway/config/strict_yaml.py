"""Read YAML that a person wrote, refusing what a YAML parser would drop without a word."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from fishway import text_files
from fishway.errors import UsageError

# The shipped bundles have about 5 kB and 600 values, 6 deep.
_BYTES_MAX, _VALUES_MAX, _DEPTH_MAX = 1_000_000, 50_000, 20


def read_mapping(file: Path) -> dict[Any, Any]:
    """The keys and values of a YAML file. Raises UsageError for a repeated or empty key, or a runaway size."""
    if file.stat().st_size > _BYTES_MAX:
        raise UsageError(f"{file} is over {_BYTES_MAX:,} bytes, which is too large for a bundle.")
    try:
        text = text_files.decode(file.read_bytes(), str(file))
        _Check(file).run(text)
        content = yaml.load(text, yaml.CSafeLoader)
    except (yaml.YAMLError, ValueError) as error:
        cause = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise UsageError(f"{file} is not valid YAML: {cause}") from None
    if not isinstance(content, dict):
        raise UsageError(f"{file} must hold keys and values, such as `extends: standard`.")
    return content


@dataclass
class _Open:
    """A mapping or list whose end has not been reached."""

    is_mapping: bool
    anchor: str | None
    values_before: int
    depth: int = 0  # of what it holds
    key: str | None = None  # the one that awaits its value
    lines: dict[str, int] = field(default_factory=dict)


class _Check:
    """Follows the parser's events, so that nothing is built, and no alias expanded, before it is known to be safe."""

    def __init__(self, file: Path) -> None:
        self.file, self.line, self.values = file, 0, 0
        self.open = [_Open(False, None, 0)]
        self.anchored: dict[str | None, tuple[int, int]] = {}  # the values and depth that each stands for

    def run(self, text: str) -> None:
        for event in yaml.parse(text, yaml.CSafeLoader):
            self.line = event.start_mark.line + 1 if event.start_mark else self.line
            if isinstance(event, yaml.CollectionEndEvent):
                ended = self.open.pop()
                self.anchored[ended.anchor] = (self.values - ended.values_before, ended.depth + 1)
                self._count(0, ended.depth + 1)
            elif isinstance(event, yaml.AliasEvent):
                if any(each.anchor == event.anchor for each in self.open):
                    raise self._fault(f"*{event.anchor} is used inside itself.")
                self._place(f"*{event.anchor}")
                self._count(*self.anchored.get(event.anchor, (1, 0)))
            elif isinstance(event, yaml.ScalarEvent):
                self._place(event.value if event.value or event.style else None)
                self._count(1, 0)
            elif isinstance(event, yaml.CollectionStartEvent):
                self._place("")
                self.open.append(_Open(isinstance(event, yaml.MappingStartEvent), event.anchor, self.values))
                self._count(1, 0)

    def _place(self, text: str | None) -> None:
        """Take a key or a value into the innermost mapping or list. None is a value that was left out."""
        within = self.open[-1]
        if not within.is_mapping:
            if text is None and len(self.open) > 1:
                raise self._fault("an item of the list is empty. Fill it in or remove it.")
        elif within.key is None:
            within.key = text or ""
            if first := within.lines.get(within.key):
                raise self._fault(f'"{within.key}" is given already on line {first}. Put the two together.')
            within.lines[within.key] = self.line
        elif text is None:
            self.line = within.lines[within.key]
            raise self._fault(
                f'"{within.key}" has no value. Remove the line to keep what the bundle inherits, '
                f"or write `{within.key}: null` to do without it."
            )
        else:
            within.key = None

    def _count(self, values: int, depth: int) -> None:
        self.values += values
        self.open[-1].depth = max(self.open[-1].depth, depth)
        if self.values > _VALUES_MAX:
            raise self._fault(f"with its aliases written out, the file has over {_VALUES_MAX:,} values.")
        if len(self.open) + depth > _DEPTH_MAX:
            raise self._fault(f"keys are nested over {_DEPTH_MAX} deep.")

    def _fault(self, message: str) -> UsageError:
        return UsageError(f"{self.file}, line {self.line}: {message}")
