- id: grammarkit-check
  name: check BNF grammars
  description: Find the faults of Grammatical Evolution grammars.
  entry: grammarkit check --quiet
  language: python
  files: \.(py)?bnf$

- id: grammarkit-fmt
  name: format BNF grammars
  description: Lay Grammatical Evolution grammars out canonically.
  entry: grammarkit fmt --in-place
  language: python
  files: \.(py)?bnf$
