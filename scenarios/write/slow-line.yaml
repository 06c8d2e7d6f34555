version: 1
title: A slow answer is still a success
verifies: [write.online, online-first.fresh]
steps:
  - login: uwb
  - fault: { effect: { delay: 2s } }
  - save: { resource: eroeffnungsuhrzeit, level: request }
  - change-backend: awerte
  - read: { resource: awerte, level: request }
