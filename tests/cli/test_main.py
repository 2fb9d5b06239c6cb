import os
import shlex
import subprocess
import sys
from importlib import import_module, metadata
from pathlib import Path

import pytest

from grammarkit.cli.main import COMMANDS, build_parser

COMMAND = str(Path(sys.executable).with_name("grammarkit"))
HEAVY = {"numba", "numpy", "pandas", "sklearn", "matplotlib"}


def shell(line, **variables):
    words = ["bash", "-c", line.replace("grammarkit", shlex.quote(COMMAND))]
    return subprocess.run(words, capture_output=True, text=True, env=os.environ | variables)


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_examples_that_parse(run, name):
    status, out, _ = run(name, "--help")
    assert status == 0
    assert f"grammarkit {name} " in out.partition("examples:")[2]
    for line in import_module(f"grammarkit.cli.{name}").EXAMPLE.strip().splitlines():
        for part in line.split(" | grammarkit "):
            words = shlex.split(part.partition(" > ")[0].partition(" < ")[0], comments=True)
            words = words[words[:1] == ["grammarkit"] :]
            if words and words[0] in COMMANDS:
                assert build_parser(words[:1]).parse_args(words).run


def test_version(run):
    assert run("--version").out == f"grammarkit {metadata.version('grammarkit')}\n"


def test_wrong_usage_has_status_2(run):
    assert [run(*words).status for words in ([], ["prnue"], ["prune"])] == [2, 2, 2]


def test_bash_completes_commands_and_options():
    def completions(*words):
        line = f"COMP_WORDS=(gk {' '.join(words)}); COMP_CWORD={len(words)}"
        script = f'eval "$(grammarkit completion bash)"; {line}; _shtab_grammar""kit'
        return shell(script + '; echo "${COMPREPLY[@]}"').stdout.split()

    assert completions("pru") == ["prune"]
    assert completions("prune", "--ranks") == ["--ranks"]


def test_no_color_wins():
    line = "grammarkit diff baseline extended"
    assert "\x1b[" in shell(line, FORCE_COLOR="1", NO_COLOR="", TERM="xterm").stdout
    assert "\x1b[" not in shell(line, FORCE_COLOR="1", NO_COLOR="1", TERM="xterm").stdout


def test_a_closed_pipe_is_quiet():
    done = shell("set -o pipefail; grammarkit sample ant -n 20000 | head -c 1", PYTHONUNBUFFERED="")
    assert (done.returncode, done.stderr) == (141, "")


def test_a_closed_stream_is_an_empty_one():
    assert shell("grammarkit check extended >&- 2>&-").returncode == 0
    assert "no rule" in shell("grammarkit check - <&-").stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_an_error_without_a_traceback():
    done = shell("grammarkit fmt extended > /dev/full")
    assert done.returncode == 1
    assert done.stderr.startswith("error:")
    assert "Traceback" not in done.stderr


def test_commands_without_data_import_nothing_heavy(tmp_path):
    (tmp_path / "r.json").write_text('{"worth": {"<expr>": {"sin(<expr>)": 1, "cos(<expr>)": 2}}}')
    lines = [
        "check ant",
        "fmt ant --to grape",
        "sample ant",
        "map mixed 6 --codons lazy --param dataset_n_vars=1",
    ]
    lines += ["encode mixed x[0] --param dataset_n_vars=1", "extend baseline", "diff mixed arity"]
    lines += ["restructure mixed --to arity", "prune extended --ranks r.json"]
    script = (
        "import sys; from grammarkit.cli.main import main\n"
        f"statuses = [main(line.split()) for line in {lines}]\n"
        f"print(statuses, sorted({HEAVY} & sys.modules.keys()))"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.stdout.decode().splitlines()[-1] == f"{[0] * len(lines)} []", done.stderr


def test_output_is_utf8_in_any_locale(tmp_path):
    (tmp_path / "g.bnf").write_text("<s> ::= é", encoding="utf-8")
    done = shell(f"grammarkit sample {tmp_path}/g.bnf -n 1", PYTHONIOENCODING="ascii")
    assert done.stdout == "é\n"


def test_what_a_fitness_prints_from_another_process_is_no_part_of_the_result(tmp_path):
    (tmp_path / "g.bnf").write_text("<s> ::= a")
    (tmp_path / "loud.py").write_text("import os\ndef score(_): return os.system('echo noise')")
    done = shell(f"cd {tmp_path}; grammarkit evolve g.bnf --fitness loud:score --generations 1")
    assert (done.stdout, "noise" in done.stderr) == ("a\n", True)
