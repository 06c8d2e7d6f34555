# .gitlab-ci.yml in the client's repository: two shards, joined into one report.
# The CI/CD variable WLS_KIT_URL is the Git URL of this test kit, and WLS_KIT_REV the commit to use.
stages: [build, test, report]

client:
  stage: build
  image: node:26-bookworm
  script:
    - npm ci
    - npm run build
  artifacts:
    paths: [dist]

harness:
  stage: build
  image: rust:1-bookworm
  cache:
    key: wls-harness-$WLS_KIT_REV
    paths: [.wls]
  script:
    - test -x .wls/bin/wls-harness || cargo install --locked --root .wls --git "$WLS_KIT_URL" --rev "$WLS_KIT_REV" wls-harness
  artifacts:
    paths: [.wls]

offline:
  stage: test
  image: debian:bookworm
  parallel: 2
  script:
    - apt-get update && apt-get install -y chromium-headless-shell chromium-driver
    - .wls/bin/wls-harness run --client profile.yaml --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --report-dir "parts/$CI_NODE_INDEX"
  artifacts:
    when: always
    paths: [parts]

offline-report:
  stage: report
  image: debian:bookworm
  when: always
  script:
    - .wls/bin/wls-harness report parts/* --report-dir wls-report
  artifacts:
    when: always
    expose_as: Offline report
    paths: [wls-report/report.html, wls-report/report.json]
    reports:
      junit: wls-report/junit.xml
