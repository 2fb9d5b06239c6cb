import pytest

import grammarkit as gk
from grammarkit.ranking.frequency import FrequencyRanking
from grammarkit.ranking.population import rank_population

TEXT = "<s> ::= <e>\n<e> ::= <e>+<e> | f(<e>, 1) | x"
GRAMMAR = gk.parse(TEXT)
FPR, NFR = FrequencyRanking(), FrequencyRanking("nfr", "all")
pytestmark = pytest.mark.filterwarnings("error::grammarkit.errors.Notice")


@pytest.fixture
def rank(tmp_path):
    def rank(text, grammar=GRAMMAR, **options):
        (tmp_path / "p.csv").write_text(text)
        return rank_population(grammar, tmp_path / "p.csv", **options)

    return rank


def worth(ranks):
    return pytest.approx(list(ranks.worth["<e>"].values()))


def test_a_population_worked_out_on_paper(rank):
    # The quantiles of four are 7/8, 5/8, 3/8 and, for the invalid one, nothing.
    text = 'phenotype,fitness\nx+x,0.1\n"f(x, 1)",0.2\nx,0.3\nNone,nan\n'
    assert worth(rank(text, ranking=NFR)) == [1 / 3, 1 / 2, 2 / 3 + 1 / 2 + 1]
    ranks = rank(text, ranking=FrequencyRanking("fpr", "all"))
    assert worth(ranks) == [7 / 24, 5 / 16, 7 / 12 + 5 / 16 + 3 / 8]
    assert worth(rank(text, better="higher", ranking=FPR)) == [0, 0, 7 / 8]
    counts = [ranks.method[name] for name in ("rows", "distinct", "invalid", "skipped")]
    assert counts == [4, 3, 1, 0]


def test_generations_add_up_and_runs_are_averaged(rank):
    ranks = rank("Run,Gen,Phenotype,Fitness\na,0,x,1\na,1,x,1\nb,0,x+x+x,1\n", ranking=NFR)
    assert ranks.runs["<e>"]["x"] == pytest.approx((2, 3 / 5))
    assert worth(ranks) == [1 / 5, 0, 13 / 10]
    assert ranks.method["ambiguous"] == 1


@pytest.mark.parametrize(
    "text",
    [
        'phenotype;fitness\nx;0,5\n"f(x, 1)";0,25\n',
        "phenotype\tfitness\nx\t(0.5,)\nf(x, 1)\t(0.25,)\n",
        'phenotype, fitness\n x , np.float64(0.5)\n"f(x, 1)", [0.25]\n',
        'phenotype,fitness\nx,0.5\nphenotype,fitness\n"f(x, 1)",0.25\n',
    ],
)
def test_tables_as_people_write_them(rank, text):
    assert worth(rank(text, ranking=FPR)) == [0, 3 / 8, 3 / 8]


def test_phenotypes_stay_text(rank):
    ranks = rank("phenotype,fitness\n007,1\nNA,1\n", gk.parse("<e> ::= 007 | NA | 7"), ranking=NFR)
    assert worth(ranks) == [1, 1, 0]


def test_phenotypes_after_the_block_filter(rank):
    grammar = gk.parse("<e> ::= if:{:<e>:} | x | y", blocks=True)
    assert worth(rank('phenotype,fitness\n"if:\n  x",1\n', grammar, ranking=NFR)) == [0.5, 0.5, 0]


def test_genomes_are_checked_against_their_phenotypes(rank):
    text = 'genome,phenotype,fitness\n"[0, 1, 2, 2]","f(x, 1)",1\n'
    assert rank(text).method["codons"] == "eager"
    assert rank(text.replace("0, ", "")).method["codons"] == "lazy"
    with pytest.raises(gk.DataError, match="use --codons eager"):
        rank(text, codons="lazy")
    with pytest.warns(gk.Notice, match="phenotypes are used alone"):
        assert worth(rank(text.replace("0, 1", "2, 2"), ranking=NFR)) == [0, 0.5, 0.5]


def test_genomes_alone_need_their_policy(rank):
    text = "genome,fitness\n1 2,1\n"
    with pytest.raises(gk.SettingsError, match="--codons"):
        rank(text)
    for table in (text, "genome,phenotype,fitness\n1 2,,1\n"):
        assert worth(rank(table, codons="lazy", ranking=NFR)) == [0, 0.5, 0.5]
    assert worth(rank(text, gk.parse(TEXT, dialect="ponyge2"), ranking=NFR)) == [0, 0, 0.5]


def test_more_than_a_tenth_skipped_is_an_error(rank):
    text = "phenotype,fitness\n" + "x,1\n" * 9 + "x+y,1\n"
    assert rank(text).method["skipped"] == 1
    with pytest.raises(gk.DataError, match=r"(?s)2 of 11 .*p.csv, row 11.*'y' cannot come here"):
        rank(text + "z,1\n")


@pytest.mark.parametrize(("step", "better"), [(100, "higher"), (-100, "lower"), (0.5, "lower")])
def test_the_direction_shows_in_a_plain_trend(rank, step, better):
    rows = [f"{g},x,{i + g * step}\n" for g in range(2) for i in range(30)]
    assert rank("generation,phenotype,fitness\n" + "".join(rows)).method["better"] == better


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("phenotype,quality\nx,1\n", "--column fitness=NAME"),
        ("text,fitness\nx,1\n", "phenotype or the genome"),
        ('phenotype,fitness\nx,"(1, 2)"\n', "several objectives"),
        ("phenotype,fitness\nx,1\nx,good\n", "row 3: the fitness 'good'"),
        ("phenotype,fitness\nx,nan\n", "has a fitness"),
    ],
)
def test_faulty_tables(rank, text, words):
    with pytest.raises(gk.DataError, match=words):
        rank(text)


def test_columns_can_be_named(rank):
    ranks = rank(
        "code,quality\nx,1\n", columns={"phenotype": "code", "fitness": "Quality"}, ranking=FPR
    )
    assert worth(ranks) == [0, 0, 0.5]


def save(path, generation, phenotype, genome, fitness):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f"Generation:\n{generation}\n\nPhenotype:\n{phenotype}\n\nGenotype:\n{genome}\n"
        f"Tree:\nNone\n\n{fitness}"
    )


def test_ponyge2_folders_are_one_run_each(tmp_path):
    save(tmp_path / "a" / "0.txt", 0, "x", [7, 2], "Fitness:\n1")
    save(tmp_path / "a" / "1.txt", 1, "x+x", [7, 0, 2, 2], "Fitness:\n2")
    save(
        tmp_path / "a" / "best.txt",
        1,
        "x+x",
        [7, 0, 2, 2],
        "Training fitness:\n2\nTest fitness:\n9",
    )
    save(
        tmp_path / "b" / "best.txt", 5, "f(x, 1)", [2, 1], "Training fitness:\n3\nTest fitness:\n9"
    )
    (tmp_path / "b" / "parameters.txt").write_text("MAX_WRAPS:     1\n")
    for sources in (tmp_path, [tmp_path / "a", tmp_path / "b" / "best.txt"]):
        ranks = rank_population(GRAMMAR, sources, ranking=NFR)
        assert ranks.runs["<e>"]["x"] == pytest.approx((1, 1 / 3))
        assert [ranks.method[key] for key in ("rows", "codons", "better")] == [3, "eager", "higher"]


def test_best_individuals_alone_are_no_evidence(tmp_path):
    for run in "abcd":
        save(tmp_path / run / "best.txt", 0, "x", [7, 2], "Fitness:\n1")
    assert rank_population(GRAMMAR, tmp_path).scheme == "fpr"


def test_a_runs_whole_population_is_preferred_to_its_best(tmp_path):
    save(tmp_path / "a" / "best.txt", 0, "x", [7, 2], "Fitness:\n1")
    (tmp_path / "a" / "population.csv").write_text("phenotype,fitness\nx,1\nx+x,2\n")
    assert rank_population(GRAMMAR, tmp_path).method["rows"] == 2


def test_a_folder_that_is_not_ponyge2s(tmp_path):
    with pytest.raises(gk.DataError, match=r"no best\.txt"):
        rank_population(GRAMMAR, tmp_path)
    (tmp_path / "best.txt").write_text("Generation:\n3\n")
    with pytest.raises(gk.DataError, match="not an individual as PonyGE2 saves it"):
        rank_population(GRAMMAR, tmp_path)


@pytest.mark.parametrize(("penalty", "better"), [(1e9, "lower"), (0, "higher")])
@pytest.mark.parametrize("partial", ["x+<e>", "None", ""])
def test_individuals_that_never_mapped_may_have_a_penalty_for_nan(rank, penalty, better, partial):
    text = "phenotype,genome,fitness\nx+x,0 2 2,0.1\nx,2,0.3\n{0},0 2,{1}\n{0},0 2,{1}\n"
    ranks = rank(text.format(partial, penalty), better=better)
    assert ranks.worth == rank(text.format(partial, "nan"), better=better).worth
    assert (ranks.method["invalid"], ranks.method["skipped"]) == (2, 0)


def test_an_unfinished_phenotype_with_an_ordinary_fitness_does_not_fit(rank):
    with pytest.raises(gk.DataError, match="do not fit"):
        rank("phenotype,fitness\nx+x,0.1\nx+<e>,0.2\nx,0.3\n")


def test_files_with_nothing_in_common_are_named(tmp_path):
    (tmp_path / "a.csv").write_text("phenotype,fitness\nx,1\n")
    (tmp_path / "b.csv").write_text("genome,fitness\n2,1\n")
    with pytest.raises(gk.DataError, match=r"a\.csv has only phenotypes, and .*b\.csv only"):
        rank_population(GRAMMAR, sorted(tmp_path.iterdir()), codons="lazy")
