"""The git repositories that agents work in. `repository` runs git, and `wary` keeps an agent's code from it.

Starting: `starts`, `bases`, `fetches`, `branch_names`, `pull_heads`.
A worktree: `worktrees`, `furnishing`, `submodules`, `jobs`, `checkouts`, `heads`.
Reading without writing: `snapshots`, `trees`, `merges`.
The diff: `diffs`, `patches`, `history`, `looks`.
Commit and push: `publishing`, `pending`, `commits`, `trailers`, `pushing`, `proposals`, `forges`.
The end: `landed`, `removal`, `ignored`, `left_branches`.

`node.checks`, `node.conflicts` and `node.landing` build on these.
"""
