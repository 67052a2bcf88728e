# The manual. `.venv/bin/mkdocs serve` shows it, and scripts/lint builds it.
site_name: Claude Commander
site_description: Run many Claude Code agents, and take their work to the merge.
strict: true
hooks: [scripts/manual.py]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # the manual asks no other host for anything
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default, primary: indigo }
    - { media: "(prefers-color-scheme: dark)", scheme: slate, primary: indigo }

markdown_extensions:
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - Guides:
      - Run agents:
          - guides/agents/console.md
          - guides/agents/wall.md
          - guides/agents/sessions.md
          - guides/agents/turns.md
          - guides/agents/inbox.md
          - guides/agents/rules.md
          - guides/agents/lifecycle.md
          - guides/agents/screenshots.md
          - guides/agents/prompt-library.md
          - guides/agents/children.md
      - Take work to the merge:
          - guides/code/worktrees.md
          - guides/code/review.md
          - guides/code/checks.md
          - guides/code/work.md
          - guides/code/landing.md
          - guides/code/pull-requests.md
      - Look back:
          - guides/history/history.md
          - guides/history/artifacts.md
          - guides/history/usage.md
          - guides/history/blame.md
      - Shape personas:
          - guides/personas/personas.md
          - guides/personas/skills-and-agents.md
          - guides/personas/tunables.md
          - guides/personas/mcp.md
          - guides/personas/connections.md
          - guides/personas/integrations.md
          - guides/personas/scorecards.md
          - guides/personas/evaluations.md
          - guides/personas/governance.md
      - Automate:
          - guides/automation/scripts.md
          - guides/automation/tasks.md
          - guides/automation/workflows.md
          - guides/automation/schedules.md
          - guides/automation/triggers.md
          - guides/automation/caps.md
      - Work as a team:
          - guides/team/accounts.md
          - guides/team/people.md
          - guides/team/budgets.md
          - guides/team/sign-on.md
          - guides/team/editing.md
          - guides/team/vault.md
      - Run the server:
          - guides/server/server.md
          - guides/server/backups.md
          - guides/server/doctor.md
          - guides/server/hosts.md
          - guides/server/pools.md
  - Reference:
      - reference/commands.md
      - reference/configuration.md
      - reference/api.md
      - reference/routes.md
      - reference/limits.md
      - reference/benchmarks.md
      - reference/holder-protocol.md
      - reference/node-protocol.md
  - Explanation:
      - explanation/trust.md
      - explanation/architecture.md
      - explanation/scanning.md
      - explanation/mirror.md
      - explanation/development.md
  - Changelog: changelog.md
