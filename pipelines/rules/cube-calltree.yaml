about: Score-P call trees, from cube_calltree -m time -p
signature: '^{number} \({number}%\) +\+ '
cut_labels: true
params:
  exclusive: ~

tables:
  nodes: {rows: '^(?<value>{number}) \((?<share>{number})%\) +(?<indent>[|+][| +]*)?(?<name>\S.*)'}

figures:
  _root_share: {table: nodes, where: &root {indent: '^$'}, value: share, across: mean}
  _root_time: {table: nodes, where: *root}
  _repeats[name]: {table: nodes, where: *root, value: 1, across: max}
  # The text does not specify whether times are inclusive. If they are, the roots sum to the total.
  _exclusive: exclusive or (1 if _root_share < 99) or 0
  _one_tree: (max(_repeats) or 1) = 1
  _every[text]: {table: nodes, value: share, across: mean}
  _outermost[text]: {table: nodes, value: share, reduce: outermost, across: mean}

  total_time: {formula: _root_time if _exclusive = 0 if _one_tree, unit: s}
  region_pct[text]:
    formula: (_outermost[$text] if _exclusive = 0 or _every[$text]) if _one_tree
    unit: '%'
    decimals: 2

warnings:
  max(_repeats) > 1: a file has several call trees, so there are no figures; write each to a separate file
