"""The benchmarks: their classes, each class's names in the data sets, and the published totals.

Entries marked UNCONFIRMED were checked against no archive or paper. Correct them here.
"""

from dataclasses import dataclass
from itertools import permutations

# Class of the task -> data set -> that data set's names for the class.
ClassTable = dict[str, dict[str, list[str]]]

# UNCONFIRMED: which action is paired with which class. The names themselves are right.
STANFORD_UCF: ClassTable = {
    'Archery': dict(stanford40=['shooting_an_arrow'], ucf101=['Archery']),
    'Biking': dict(stanford40=['riding_a_bike'], ucf101=['Biking']),
    'BrushingTeeth': dict(stanford40=['brushing_teeth'], ucf101=['BrushingTeeth']),
    'CuttingInKitchen': dict(stanford40=['cutting_vegetables'], ucf101=['CuttingInKitchen']),
    'HorseRiding': dict(stanford40=['riding_a_horse'], ucf101=['HorseRiding']),
    'MoppingFloor': dict(stanford40=['cleaning_the_floor'], ucf101=['MoppingFloor']),
    'PlayingGuitar': dict(stanford40=['playing_guitar'], ucf101=['PlayingGuitar']),
    'PlayingViolin': dict(stanford40=['playing_violin'], ucf101=['PlayingViolin']),
    'RockClimbingIndoor': dict(stanford40=['climbing'], ucf101=['RockClimbingIndoor']),
    'Rowing': dict(stanford40=['rowing_a_boat'], ucf101=['Rowing']),
    'WalkingWithDog': dict(stanford40=['walking_the_dog'], ucf101=['WalkingWithDog']),
    'WritingOnBoard': dict(stanford40=['writing_on_a_board'], ucf101=['WritingOnBoard']),
}

EADS_HMDB: ClassTable = {
    'clap': dict(stanford40=['applauding'], hmdb51=['clap']),
    'climb': dict(stanford40=['climbing'], hmdb51=['climb']),
    'drink': dict(stanford40=['drinking'], hmdb51=['drink']),
    'hug': dict(hii=['Hugging'], hmdb51=['hug']),
    'jump': dict(stanford40=['jumping'], hmdb51=['jump']),
    'kick': dict(hii=['Kicking'], hmdb51=['kick']),
    'kiss': dict(hii=['Kissing'], hmdb51=['kiss']),  # UNCONFIRMED: HII's spelling
    'pour': dict(stanford40=['pouring_liquid'], hmdb51=['pour']),
    'push': dict(stanford40=['pushing_a_cart'], hmdb51=['push']),
    'run': dict(stanford40=['running'], hmdb51=['run']),
    'smoke': dict(stanford40=['smoking'], hmdb51=['smoke']),
    'talk': dict(hii=['Talking'], hmdb51=['talk']),  # UNCONFIRMED: HII's spelling
    'wave': dict(stanford40=['waving_hands'], hmdb51=['wave']),
}

UCF_HMDB: ClassTable = {
    'climb': dict(ucf101=['RockClimbingIndoor', 'RopeClimbing'], hmdb51=['climb']),
    'fencing': dict(ucf101=['Fencing'], hmdb51=['fencing']),
    'golf': dict(ucf101=['GolfSwing'], hmdb51=['golf']),
    'kick_ball': dict(ucf101=['SoccerPenalty'], hmdb51=['kick_ball']),
    'pullup': dict(ucf101=['PullUps'], hmdb51=['pullup']),
    'punch': dict(ucf101=['Punch', 'BoxingPunchingBag', 'BoxingSpeedBag'], hmdb51=['punch']),
    'pushup': dict(ucf101=['PushUps'], hmdb51=['pushup']),
    'ride_bike': dict(ucf101=['Biking'], hmdb51=['ride_bike']),
    'ride_horse': dict(ucf101=['HorseRiding'], hmdb51=['ride_horse']),
    'shoot_ball': dict(ucf101=['Basketball'], hmdb51=['shoot_ball']),
    'shoot_bow': dict(ucf101=['Archery'], hmdb51=['shoot_bow']),
    'walk': dict(ucf101=['WalkingWithDog'], hmdb51=['walk']),
}

# UNCONFIRMED: BU101's folders are taken to have UCF101's names, but for case and punctuation.
# Enter any that doesn't as UCF101's name -> BU101's folder.
BU101_SPELLINGS: dict[str, str] = {}

# In the order of the split files' `verb_class`.
VERBS = ('take', 'put', 'open', 'close', 'wash', 'cut', 'mix', 'pour')


@dataclass(frozen=True)
class Domain:
    """One side of a task, and the published size of each of its splits."""

    datasets: tuple[str, ...]
    published: dict[str, int]
    rounded_to: int = 1


@dataclass(frozen=True)
class Task:
    source: Domain
    target: Domain
    classes: ClassTable | None  # None: every class in UCF101's classInd.txt


UCF_12 = Domain(('ucf101',), dict(train=1438, test=571))
HMDB_12 = Domain(('hmdb51',), dict(train=840, test=360))
KITCHENS = {
    'd1': Domain(('epic_d1',), dict(train=1543, test=435)),
    'd2': Domain(('epic_d2',), dict(train=2495, test=750)),
    'd3': Domain(('epic_d3',), dict(train=3897, test=974)),
}
EPIC: ClassTable = {verb: {f'epic_{kitchen}': [verb] for kitchen in KITCHENS} for verb in VERBS}

TASKS = {
    's2u': Task(
        Domain(('stanford40',), dict(train=2909)),  # by Stanford40's actions.txt
        Domain(('ucf101',), dict(train=1150, test=460)),
        STANFORD_UCF,
    ),
    'b2u': Task(
        Domain(('bu101',), dict(train=23800), rounded_to=100),
        Domain(('ucf101',), dict(train=9537, test=3783)),
        None,
    ),
    'e2h': Task(
        Domain(('stanford40', 'hii'), dict(train=3008)),
        Domain(('hmdb51',), dict(train=910, test=390, unused=390)),
        EADS_HMDB,
    ),
    'u2h': Task(UCF_12, HMDB_12, UCF_HMDB),
    'h2u': Task(HMDB_12, UCF_12, UCF_HMDB),
    **{
        f'epic_{source}_{target}': Task(KITCHENS[source], KITCHENS[target], EPIC)
        for source, target in permutations(KITCHENS, 2)
    },
}


def bu_ucf_table(ucf_classes: list[str]) -> ClassTable:
    return {
        name: dict(bu101=[BU101_SPELLINGS.get(name, name)], ucf101=[name]) for name in ucf_classes
    }


def labels_in(dataset: str, table: ClassTable) -> dict[str, str]:
    """The task's class for each of the data set's classes that the task uses."""
    return {name: label for label, names in table.items() for name in names.get(dataset, [])}


def known_classes(dataset: str) -> set[str]:
    """The data set's classes that any table names, by which its folder is recognised."""
    return {name for task in TASKS.values() for name in labels_in(dataset, task.classes or {})}
