# Set two repository variables: GATEWAYC_GIT, the URL of gatewayc's repository, and GATEWAYC_REV, a commit of it.
name: gateway

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  packages: write

env:
  RUSTUP_TOOLCHAIN: "@RUST@"

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/bin/gatewayc
            ~/.cargo/registry
            ~/.cache/gatewayc
          key: gatewayc-${{ env.RUSTUP_TOOLCHAIN }}-${{ vars.GATEWAYC_REV }}-${{ hashFiles('*.yaml', '*.lock') }}
          restore-keys: gatewayc-${{ env.RUSTUP_TOOLCHAIN }}-${{ vars.GATEWAYC_REV }}-
      - name: Install gatewayc
        env:
          GATEWAYC_GIT: ${{ vars.GATEWAYC_GIT }}
          GATEWAYC_REV: ${{ vars.GATEWAYC_REV }}
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          command -v gatewayc ||
            cargo install --locked --git "${GATEWAYC_GIT:?set this repository variable}" \
              --rev "${GATEWAYC_REV:?set this repository variable}" gateway-cli
      - run: gatewayc check --format github
      - run: gatewayc test
      - run: gatewayc build -o deploy/gateway
      - uses: actions/upload-artifact@v4
        with:
          name: gateway
          path: deploy/gateway
      - name: Publish the image
        if: github.event_name == 'push'
        env:
          TOKEN: ${{ secrets.GITHUB_TOKEN }}
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}:$GITHUB_SHA"
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker build --tag "$image" deploy
          docker push "$image"
