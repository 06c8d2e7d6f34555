version: 1
title: On a line that only looks alive, saves and reads still get their answers
verifies: [safe.no-hang, safe.no-lost-write]
start: { time: "19:00", stage: counted }
steps:
  - login: uwb
  - network: { to: dead, wait: false }
  - save: { resource: ereignisse, level: request }
  - read: { resource: awerte, level: request }
  - read: { resource: nachlieferungsbezirke, level: request }
  - wait: 2m
