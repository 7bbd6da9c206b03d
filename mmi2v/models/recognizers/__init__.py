from .domain_adaptor import BranchInfo, DomainAdaptor
from .two_stream import TwoStreamRecognizer

__all__ = ['BranchInfo', 'DomainAdaptor', 'TwoStreamRecognizer']
