"""Generated formulas, and the compiled evaluator one formula at a time."""

import numpy as np
from hypothesis import strategies as st

from grammarkit.evolution.objective import Sentences
from grammarkit.regression.formula.batch import BatchParser
from grammarkit.regression.formula.parser import MAX_NODES


def sentences_of(*texts):
    raw = [text.encode() for text in texts]
    ends = np.cumsum([len(each) for each in raw])
    text = np.frombuffer(bytearray(b"".join(raw) + b" "), np.uint8)
    return Sentences(text, np.r_[0, ends[:-1]], ends, np.zeros(len(raw), np.int64))


def batch_of(language, *texts):
    return BatchParser(language, (True,) * len(language.names), MAX_NODES)(sentences_of(*texts))


def formulas(leaves, unary, binary, max_leaves=8):
    """Texts built from templates such as `sin({})` and `{} + {}`."""

    def extend(inner):
        return st.builds(str.format, st.sampled_from(unary), inner) | st.builds(
            str.format, st.sampled_from(binary), inner, inner
        )

    return st.recursive(st.sampled_from(leaves), extend, max_leaves=max_leaves)
