version: 1
title: An answer that stops halfway does not hang the page
verifies: [safe.no-hang]
steps:
  - login: uwb
  - fault: { resource: awerte, effect: stall-body }
  - read: { resource: awerte, level: request }
  - wait: 2m
