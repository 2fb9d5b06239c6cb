"""Symbolic regression as a scikit-learn estimator."""

import math
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data
lazy import sympy

from grammarkit.data.encoding import Floats, Table
from grammarkit.evolution.settings import require_range
from grammarkit.files import PathLike
from grammarkit.grammar.ir import Grammar
from grammarkit.ranking.ranks import Ranks
from grammarkit.regression.model import Model, Target
from grammarkit.regression.model_file import load_model, save_model
from grammarkit.regression.options import SearchOptions
from grammarkit.regression.outcome import Outcome
from grammarkit.regression.prepare import prepare
lazy from grammarkit.regression.search import search

type Auto = Literal["auto"]


class SymbolicRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Find a short formula that predicts a target.

    A parameter left at "auto" takes the preset's value, or else the search's own. Any other
    value, None included, overrides the preset.

    Parameters
    ----------
    grammar : Grammar, path or bundled name, optional
        What formulas may look like. Under GE the formula is one of its sentences.
    search : "terms", "ge" or "auto"
        "auto" is GE if a grammar, a preset or a parameter of GE is given, and else "terms".
    preset : "ali2021" or "ali2023", optional
        The settings of either paper.
    pruning : "dynamic", "static", a pruning policy, None or "auto"
    population_size, generations : int or "auto"
    linear_scaling : bool, int or "auto"
        Whether GE fits a slope and an intercept; a number is for so many generations only.
    error_ceiling : float, None or "auto"
        GE treats any error above this as equally bad.
    metric : "rmse", "mae", "error", "f1" or "auto"
    max_size : int, optional
        The most operators, functions, variables and numbers in a formula.
    max_time : float, optional
        Seconds for the search. With a limit, the result can depend on the machine.
    start : str, optional
        A formula to start from.
    functions : sequence of str
        Definitions, such as "sig(a)=1/(1+exp(-a))".
    settings : dict, optional
        Any further settings of GE, such as {"tournament_size": 7}.
    n_jobs : int, optional
        Workers; -1 is all cores. The result does not depend on it.
    random_state : int, RandomState or None

    Attributes
    ----------
    formula_ : str
        A Python expression that gives what `predict` gives.
    size_ : int
    effective_length_ : int
        The codons that the formula takes under `grammar_`.
    front_ : DataFrame
        The `size`, training `error` and `formula` of the best model at each size. See `choose`.
    ranks_ : Ranks or None
    grammar_ : Grammar
        The grammar at the end of the search, after any pruning.
    model_ : Model
        The formulas with the encoding of the columns: all that `save` writes.
    outcome_ : Outcome
        All that the search found; `outcome_.evolution` has the history of a GE run.

    Examples
    --------
    >>> X = np.random.default_rng(0).uniform(1, 2, (100, 2))
    >>> model = SymbolicRegressor().fit(X, 3 * X[:, 0] / X[:, 1])
    >>> model.predict([[2.0, 1.5]]).round(3)
    array([4.])
    """

    def __init__(
        self,
        grammar: Grammar | PathLike | None = None,
        *,
        search: str = "auto",
        preset: str | None = None,
        pruning: object = "auto",
        population_size: int | Auto = "auto",
        generations: int | Auto = "auto",
        linear_scaling: bool | int | Auto | None = "auto",
        error_ceiling: float | Auto | None = "auto",
        metric: str = "auto",
        max_size: int | None = None,
        max_time: float | None = None,
        start: str | None = None,
        functions: Sequence[str] = (),
        settings: Mapping[str, Any] | None = None,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.grammar = grammar
        self.search = search
        self.preset = preset
        self.pruning = pruning
        self.population_size = population_size
        self.generations = generations
        self.linear_scaling = linear_scaling
        self.error_ceiling = error_ceiling
        self.metric = metric
        self.max_size = max_size
        self.max_time = max_time
        self.start = start
        self.functions = functions
        self.settings = settings
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """`X` may be a DataFrame with categories, dates, text and missing values."""
        name = getattr(y, "name", None)
        table = self._table(X)
        y = validate_data(self, y=y)
        validate_data(self, X, skip_check_array=True)
        task, encoding = prepare(table, y, sample_weight, self.functions)
        encoding.warn_of_left_out()
        self.outcome_ = search(task, self._options(), seed=self._seed())
        target = Target(name) if isinstance(name, str) else Target()
        self.model_ = Model.of(self.outcome_, encoding, target)
        return self

    def predict(self, X: Any) -> Floats:
        """A fitted estimator needs the columns of `fit`; a loaded one, those in its formula."""
        model = self._model()
        if self._is_like_training(X):
            return model.predict(X)
        table = self._table(X)
        if hasattr(self, "outcome_"):
            validate_data(self, X, skip_check_array=True, reset=False)
        return model.predict(table)

    def choose(self, size: int) -> Self:
        """From now on use the largest formula of `front_` that is within `size`."""
        self.model_ = self._model().choose(size)
        return self

    @property
    def formula_(self) -> str:
        return self._model().formula.text

    @property
    def size_(self) -> int:
        return self._model().formula.size

    @property
    def effective_length_(self) -> int:
        return self._model().chosen.effective_length

    @property
    def front_(self) -> pd.DataFrame:
        rows = [(each.formula.size, each.error, each.formula.text) for each in self._model().front]
        return pd.DataFrame(rows, columns=["size", "error", "formula"])

    @property
    def ranks_(self) -> Ranks | None:
        return self._outcome().ranks

    @property
    def grammar_(self) -> Grammar:
        return self._outcome().grammar

    def to_sympy(self) -> sympy.Expr:
        """The formula in the symbols of `formula_`, with protected operators spelled out."""
        return self._model().to_sympy()

    def to_latex(self, digits: int | None = None) -> str:
        """The formula as LaTeX maths. `digits` rounds its numbers."""
        return self._model().to_latex(digits)

    def to_numpy(self) -> Callable[[Any], Floats]:
        """A function that takes what `predict` takes, and needs only NumPy."""
        return self._model().to_numpy()

    def to_source(self) -> str:
        """The source of `to_numpy()`: a module that defines `predict(X)`."""
        return self._model().to_source()

    def save(self, path: PathLike) -> None:
        """Write plain JSON that `load` and `grammarkit predict` read."""
        save_model(self._model(), path)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """An estimator that predicts and exports. The file has no record of the search."""
        model = load_model(path)
        loaded = cls(functions=model.formula.language.definitions)
        loaded.model_, loaded.n_features_in_ = model, model.encoding.positions
        if None not in model.encoding.headers:
            headers = model.encoding.headers[: model.encoding.positions]
            loaded.feature_names_in_ = np.array(headers, dtype=object)
        return loaded

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _model(self) -> Model:
        if not hasattr(self, "model_"):
            check_is_fitted(self, "model_")
        return self.model_

    def _outcome(self) -> Outcome:
        if not hasattr(self, "outcome_"):
            self._model()
            raise AttributeError("a loaded model has no record of its search")
        return self.outcome_

    def _is_like_training(self, X: Any) -> bool:
        """scikit-learn's validation would take longer than a formula on 10,000 rows."""
        names = getattr(self, "feature_names_in_", None)
        if isinstance(X, pd.DataFrame):
            return names is not None and len(X) > 0 and X.columns.tolist() == names.tolist()
        is_floats = type(X) is np.ndarray and X.dtype == np.float64 and X.size > 0
        return is_floats and names is None and X.shape[1:] == (self.n_features_in_,)

    def _table(self, X: Any) -> Table:
        if isinstance(X, pd.DataFrame) and X.size:
            return X
        array = check_array(X, dtype=None, ensure_all_finite=False, estimator=self, input_name="X")
        # Other libraries' data frames have names too.
        return pd.DataFrame(array, columns=list(X.columns)) if hasattr(X, "columns") else array

    def _options(self) -> SearchOptions:
        given = self.get_params(deep=False)
        del given["functions"], given["random_state"]
        return SearchOptions.of(**given)

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            require_range("random_state", self.random_state, 0, math.inf, whole=True)
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))
