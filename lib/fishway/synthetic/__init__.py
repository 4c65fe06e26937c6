"""A synthetic river basin of any size, for the demo, the tests and the benchmark."""

from fishway.synthetic.basin import Basin, write_basin
from fishway.synthetic.stream_lines import ROOT_CODE

__all__ = ["ROOT_CODE", "Basin", "write_basin"]
