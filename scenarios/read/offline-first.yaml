version: 1
title: What is stored is read without asking the backend
verifies: [offline-first.hit]
start: { time: "10:00", stage: opened }
cases:
  - { name: uwb, user: uwb }
  - { name: bwb, user: bwb }
steps:
  - login: $user
  - change-backend: eroeffnungsuhrzeit
  - read-everything
  - wait: 20m # a stored entry does not expire
  - read-everything
