name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read

jobs:
  licences:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: scripts/licences

  archive:
    strategy:
      matrix:
        # The oldest Ubuntu on offer, so that the programs start on older systems too.
        system: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - run: scripts/release
      - name: Try it with the runner's Chrome
        run: target/release/wls-harness run --only sync/reconnect --only crash/killed
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: target/dist

  publish:
    needs: [licences, archive]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --notes "See CHANGELOG.md." wls-test-kit-*
        env:
          GH_TOKEN: ${{ github.token }}
