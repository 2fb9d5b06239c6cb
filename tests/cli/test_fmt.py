from pathlib import Path


def test_it_formats_standard_input(run):
    assert run("fmt", "-", stdin="<s>::=a|b #c") == (0, "<s> ::= a | b  #c\n", "")


def test_check_changes_nothing_and_in_place_changes_only_sound_files(run):
    Path("good.bnf").write_bytes(b"<s>::=a|b\r\n")
    Path("bad.bnf").write_text("<s>::=<t>")
    assert run("fmt", "--check", "good.bnf").status == 1
    assert Path("good.bnf").read_bytes() == b"<s>::=a|b\r\n"
    assert run("fmt", "--in-place", "bad.bnf", "good.bnf").status == 1
    assert Path("good.bnf").read_bytes() == b"<s> ::= a | b\r\n"
    assert Path("bad.bnf").read_text() == "<s>::=<t>"
    assert run("fmt", "--check", "good.bnf") == (0, "", "")


def test_wrong_usage(run):
    assert run("fmt", "mixed", "arity").status == 2
    assert run("fmt", "--in-place", "mixed").status == 2


def test_it_rewrites_for_another_tool(run):
    status, out, _ = run("fmt", "extended", "--to", "grape", "--param", "dataset_n_vars=2")
    assert status == 0
    assert all(text in out for text in ("<arith_op>", "np.sin(<expr>)", "<idx> ::= 0 | 1\n"))
    assert "--param dataset_n_vars=N" in run("fmt", "extended", "--to", "grape").err
