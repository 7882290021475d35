"""Built-in recognisers. Each gives every candidate that it sees; rules choose among them."""

from contextmode.core.extraction.recognisers import (
    address,
    code,
    date,
    email,
    model,
    money,
    name,
    phone,
    quantity,
)
from contextmode.core.extraction.rules import Recogniser

RECOGNISERS = {
    Recogniser.ADDRESS: address.recognise,
    Recogniser.CODE: code.recognise,
    Recogniser.DATE: date.recognise,
    Recogniser.EMAIL: email.recognise,
    Recogniser.MODEL: model.recognise,
    Recogniser.MONEY: money.recognise,
    Recogniser.NAME: name.recognise,
    Recogniser.PHONE: phone.recognise,
    Recogniser.QUANTITY: quantity.recognise,
}
