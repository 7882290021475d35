"""Built-in recognisers. Each gives every candidate that it sees; rules choose among them."""

from contextmode.core.extraction.recognisers import email
from contextmode.core.extraction.rules import Recogniser

RECOGNISERS = {
    Recogniser.EMAIL: email.recognise,
}
