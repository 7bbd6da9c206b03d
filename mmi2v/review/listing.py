"""The lists of videos that a person can go through or browse."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields

from ..errors import require_choice
from ..fileio.items import normalise
from ..fileio.tables import read_number
from ..visualization.catalogue import Entry
from ..visualization.overview import outcome_of
from .verdicts import Verdicts

LISTS = dict(
    all='All videos',
    suggested='Suggested',
    doubted='Labels in doubt',
    changed='Changed by the last run',
    recordings='Recordings',
    windows='Windows of recordings',
)
ORDERS = {'': 'As listed', 'unsure': 'Least sure first', 'sure': 'Surest first'}
STATUSES = ('labelled', 'given', 'none', 'unreadable')


@dataclass(frozen=True)
class Query:
    """A list and its filters, as a link has them. ``lowest`` and ``highest`` are percentages."""

    among: str = 'all'
    label: str = ''
    status: str = ''
    lowest: str = ''
    highest: str = ''
    name: str = ''
    order: str = ''

    def __post_init__(self) -> None:
        require_choice('The list', self.among, LISTS)
        require_choice('The order', self.order, ORDERS)

    @classmethod
    def of(cls, arguments: Mapping[str, str]) -> Query:
        names = (field.name for field in fields(cls))
        return cls(**{name: arguments[name] for name in names if arguments.get(name)})

    def arguments(self) -> dict[str, str]:
        return {name: value for name, value in asdict(self).items() if value}

    def entries(self, verdicts: Verdicts, current: Entry | None = None) -> list[Entry]:
        """The list. The ``current`` entry keeps its place, even if its label has taken it out."""
        lowest = read_number(self.lowest or '0', 'The lowest confidence') / 100
        highest = read_number(self.highest or '100', 'The highest confidence') / 100
        label = verdicts.spelled(self.label)
        words = normalise(self.name).casefold().split()

        def fits(entry: Entry) -> bool:
            row = verdicts.row_of(entry)
            return (
                self.status in ('', row.status)
                and (not label or label == outcome_of(row))
                and lowest <= (row.confidence or 0) <= highest
                and all(word in normalise(row.path).casefold() for word in words)
            )

        found = [
            entry
            for entry in self._candidates(verdicts)
            if entry is current or (self._belongs(entry, verdicts) and fits(entry))
        ]
        if self.order:
            found.sort(key=lambda entry: entry.row.confidence or 0, reverse=self.order == 'sure')
        return found

    def _candidates(self, verdicts: Verdicts) -> list[Entry]:
        catalogue = verdicts.catalogue
        if self.among == 'suggested':
            return [catalogue.entries[at] for at in catalogue.suggested]
        if self.among == 'doubted':
            odds = {entry: entry.doubt.odds for entry in catalogue.entries if entry.doubt}
            return sorted(odds, key=lambda entry: -odds[entry])
        return catalogue.videos if self.among in ('all', 'recordings') else catalogue.entries

    def _belongs(self, entry: Entry, verdicts: Verdicts) -> bool:
        match self.among:
            case 'suggested':
                return verdicts.label_of(entry) is None
            case 'doubted':
                return verdicts.is_doubted(entry)
            case 'changed':
                return verdicts.changed_from(entry) is not None
            case 'recordings':
                return entry.track is not None
            case 'windows':
                return entry.segment.is_window
        return True
