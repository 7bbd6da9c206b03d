"""Ways to run faster that change no result beyond rounding.

Each holds only inside a ``with`` block, and falls away where its hardware or the private torch
call that it needs is missing, and while a model is being traced.
"""
