# teaching/schedules/schedule.py explains the fields.
title: "Self-study: twenty weeks"
unit: Week
class_hours: 0
projects: [concrete, volcanoes, diamonds]
about: >
  The whole book, with no teacher. Build the kit for yourself, and leave its answers unopened. Sit
  each exam on paper and against the clock, and mark it the next day by its scheme. If you get less
  than two thirds of a question's marks, read its chapters again, and sit it with another seed. Put
  your project's report aside for a week before you judge it by the rubric.
weeks:
  - { reading: [A, 1] }
  - { reading: [B, 2] }
  - { reading: [3, 4], set: [1] }
  - { reading: [5], due: [1], set: [2] }
  - { reading: [6, 7], due: [2] }
  - { reading: [8], exam: midterm, revision: 3 }
  - { reading: [C, 9], set: [3] }
  - { reading: [10], due: [3] }
  - { reading: [11, 12] }
  - { reading: [13], set: [4], milestone: proposal }
  - { reading: [14], due: [4] }
  - { reading: [15, 16] }
  - { reading: [17, 18] }
  - { reading: [19], set: [5], milestone: baseline }
  - { reading: [20], due: [5] }
  - { reading: [21, 22], set: [6] }
  - { reading: [23, 24], due: [6] }
  - { exam: final, revision: 5 }
  - { milestone: model }
  - { milestone: report }
