# teaching/schedules/schedule.py explains the fields.
title: "A short course: six meetings"
unit: Meeting
class_hours: 3
projects: [concrete]
about: >
  From least squares to a Gaussian process, in six meetings of three hours, a week apart. The last
  meeting opens with a test of 45 minutes, and goes on to each student's plan for the first project,
  which they finish in the following month. For a course with no grade, leave out the assignments,
  and go through the test's answers together.
weeks:
  - { name: Before, meets: false, reading: [A, B] }
  - { lectures: [1], reading: [1] }
  - { lectures: [2, 3], reading: [2, 3], set: [1] }
  - { lectures: [4, 5], reading: [4, 5], due: [1], set: [2] }
  - { lectures: [7], reading: [7], optional: [6, 8], due: [2] }
  - { lectures: [9], reading: [C, 9], milestone: proposal }
  - { activity: Project workshop, exam: short-test, revision: 2, milestone: baseline }
  - { name: 2 weeks on, meets: false, milestone: model }
  - { name: 4 weeks on, meets: false, milestone: report }
