name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-latest
    # .ci/run installs Debian's packages, as root.
    container:
      image: rust:bookworm
      options: --ipc=host
    timeout-minutes: 90
    env:
      # Firefox refuses a home that belongs to another user, as the runner's does.
      HOME: /root
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: git config --global --add safe.directory '*'
      - run: rustup toolchain install
      - run: bash .ci/run
      - uses: actions/upload-pages-artifact@v3
        with:
          path: web/dist

  publish:
    if: github.event_name == 'push'
    needs: test
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
