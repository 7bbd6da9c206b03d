import inspect
from annotationlib import Format


def constructor_arguments(component: object) -> set[str]:
    """What a constructor names, and what the constructors that get its ``**kwargs`` name."""
    names: set[str] = set()
    for owner in getattr(component, '__mro__', [component]):
        constructor = vars(owner).get('__init__') if isinstance(owner, type) else owner
        if not callable(constructor) or owner is object:
            continue
        # As text, since an annotation may name what is imported for type checkers alone.
        signature = inspect.signature(constructor, annotation_format=Format.STRING)
        parameters = signature.parameters.values()
        variable = (inspect.Parameter.VAR_KEYWORD, inspect.Parameter.VAR_POSITIONAL)
        names |= {each.name for each in parameters if each.kind not in variable}
        if all(each.kind != inspect.Parameter.VAR_KEYWORD for each in parameters):
            break
    return names - {'self'}
