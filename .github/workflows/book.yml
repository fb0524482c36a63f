name: Test and publish the book

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    # Debian, because Ubuntu's Chromium is a snap.
    container: python:3.11-bookworm
    timeout-minutes: 90
    outputs:
      colab: ${{ steps.colab.outputs.artifact-id }}
    steps:
      - uses: actions/checkout@v4
      # The build asks git for the commit, and in a container the checkout has another owner.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: bash .ci/run
        env:
          UV_TORCH_BACKEND: cpu  # spares the disk a second set of GPU libraries
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _build/html
      - id: colab
        uses: actions/upload-artifact@v4
        with:
          name: colab
          path: _build/colab
          if-no-files-found: ignore  # there are none until repository.url is set

  # The notebooks that the Colab buttons open. The branch holds one commit, replaced each time.
  colab:
    if: github.event_name == 'push' && needs.test.outputs.colab
    needs: test
    runs-on: ubuntu-24.04
    concurrency: colab
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: colab
      - env:
          REMOTE: https://x-access-token:${{ github.token }}@github.com/${{ github.repository }}
        run: |
          git init --quiet
          git add .
          git -c user.name="github-actions[bot]" \
            -c user.email="41898282+github-actions[bot]@users.noreply.github.com" \
            commit --quiet --message "Publish the notebooks of $GITHUB_SHA for Colab"
          git push --force "$REMOTE" HEAD:refs/heads/colab-notebooks

  publish:
    if: github.event_name == 'push'
    needs: test
    runs-on: ubuntu-24.04
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
