# teaching/schedules/schedule.py explains the fields.
title: "A term: fourteen weeks"
unit: Week
class_hours: 3
projects: [concrete, volcanoes, diamonds]
about: >
  The core path, in two classes of 90 minutes a week. Where a week has one chapter, the time left
  over is for its lab and its exercises. The midterm takes one class of week 6. Week 13 is for
  project talks, and the final takes the place of week 14's classes. A fair division of the grade is
  30% for the assignments, 15% for the midterm, 30% for the final and 25% for the project.
weeks:
  - { lectures: [A, 1], reading: [A, 1] }
  - { lectures: [B, 2], reading: [B, 2] }
  - { lectures: [3, 4], reading: [3, 4], set: [1] }
  - { lectures: [5], reading: [5], optional: [6], due: [1], set: [2] }
  - { lectures: [7], reading: [7], optional: [8], due: [2] }
  - { lectures: [C], reading: [C], exam: midterm, revision: 3 }
  - { lectures: [9], reading: [9], set: [3], milestone: proposal }
  - { lectures: [11], reading: [11], optional: [10, 12], due: [3] }
  - { lectures: [13], reading: [13], optional: [14, 15, 16], set: [4], milestone: baseline }
  - { lectures: [17, 18], reading: [17, 18], due: [4] }
  - { lectures: [19], reading: [19], optional: [20, 21], set: [5], milestone: model }
  - { lectures: [22], reading: [22], optional: [23, 24], due: [5], set: [6] }
  - { activity: Project talks, due: [6], milestone: report }
  - { exam: final, revision: 6 }
