version: 1
title: After the very first login, everything can be read offline
verifies: [init.preload, offline-first.miss, store.replay]
start: { time: "07:00" }
cases:
  - { name: uwb, user: uwb }
  - { name: bwb, user: bwb }
steps:
  - login: $user
  - snapshot: preloaded
  - include: _read-offline.yaml
