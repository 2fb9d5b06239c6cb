"""Models made from a formula's text, without a search."""

import math

from grammarkit.data.encoding import Encoding
from grammarkit.regression.formula.formula import Formula
from grammarkit.regression.formula.language import reserved_names
from grammarkit.regression.model import Model, Target
from grammarkit.regression.outcome import Candidate
from grammarkit.regression.prepare import language_of


def model_of(text, X, functions=()):
    encoding = Encoding.fit(X, reserved=reserved_names(functions))
    found = Candidate(Formula.parse(text, language_of(encoding, functions)), math.nan)
    return Model(found, (found,), encoding, "rmse", Target())
