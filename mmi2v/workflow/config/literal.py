"""Reads a config that mmi2v wrote as data, running none of it."""

import ast

from ...errors import InputError
from ...log import logger


def read_literal_config(text: str, origin: object) -> dict:
    """The names that are set to plain values. Any other statement is passed over."""
    try:
        statements = ast.parse(text).body
    except (SyntaxError, ValueError) as error:
        raise InputError(f'{origin} is damaged: {error}') from error
    config = {}
    for statement in statements:
        try:
            name, value = _assignment(statement)
        except ValueError, TypeError:
            logger.warning(f'{origin}:{statement.lineno} is code, which is not run.')
        else:
            config[name] = value
    return config


def _assignment(statement: ast.stmt) -> tuple[str, object]:
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)], value=value):
            return name, _value(value)
    raise ValueError('no plain assignment')


def _value(node: ast.expr) -> object:
    match node:
        case ast.Call(func=ast.Name(id='dict'), args=[], keywords=keywords):
            return {keyword.arg: _value(keyword.value) for keyword in keywords}
        case ast.Call(func=ast.Name(id='float'), args=[ast.Constant(value=str(text))]):
            return float(text)
        case ast.Dict(keys=keys, values=values):
            pairs = zip(keys, values, strict=True)
            return {_value(key or ast.Starred(value)): _value(value) for key, value in pairs}
        case ast.List(elts=items):
            return [_value(item) for item in items]
        case ast.Tuple(elts=items):
            return tuple(_value(item) for item in items)
    return ast.literal_eval(node)
