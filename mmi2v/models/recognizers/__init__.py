from .domain_adaptor import DomainAdaptor
from .two_stream import TwoStreamRecognizer

__all__ = ['DomainAdaptor', 'TwoStreamRecognizer']
