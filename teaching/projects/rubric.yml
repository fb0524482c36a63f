about: >
  A project is marked out of 100. For each criterion, choose the highest level whose description
  holds in full, and add up the marks. A criterion that was not attempted gets none. No mark depends
  on how well a model scores: a careful finding that the baseline wins can earn all 100.

# The percentage of a criterion's weight that each level earns.
levels: { Excellent: 100, Good: 75, Fair: 50, Weak: 25 }

criteria:
  - name: The question and the data
    weight: 12
    Excellent: Says who needs the answer and what a mistake would cost. Gives the data's source and units, finds their faults, and says what was done about each.
    Good: States a question that the data can answer. Gives the source and units, and deals with the faults that the brief names.
    Fair: States a question, and describes the data, but does not look for faults.
    Weak: Names a data set and a method, but no question.
  - name: The model and its assumptions
    weight: 20
    Excellent: Writes out the likelihood and the prior, and defends each in the data's units. Shows how much the answer changes under another reasonable choice.
    Good: Writes out the likelihood and the prior correctly, with a reason for each.
    Fair: Names the model, and describes it correctly in words, but accepts the defaults without comment.
    Weak: The description is wrong, or is not of the model that the code fits.
  - name: Correct computation
    weight: 16
    Excellent: Checks the code on a case with a known answer. Reports the diagnostics that suit the method, such as restarts, R-hat or several seeds, and acts on them.
    Good: The computation is right, and the diagnostics that suit the method are reported.
    Fair: The computation seems right, but nothing checks it, or a warning is passed over.
    Weak: An error changes the main result, such as a variance used as a standard deviation.
  - name: Honest evaluation
    weight: 28
    Excellent: Held-out rows differ from the training rows as future ones will, and had no part in any choice. Models are compared with a baseline on the same rows, by a proper score and by coverage. Each difference comes with its standard error, and all that was tried is reported.
    Good: The held-out rows suit the question and had no part in any choice. There is a baseline, a proper score and coverage, but differences have no measure of chance.
    Fair: There are held-out rows, but they helped to choose the model or do not suit the question; or there is no baseline; or only point predictions are scored.
    Weak: Models are judged on the rows to which they were fitted.
  - name: Conclusions and limits
    weight: 12
    Excellent: Answers the question with an interval, in the data's units, and claims no more than was shown. Shows a case where the model fails, and explains why.
    Good: Answers the question with an interval, and names a limit that is particular to this study.
    Fair: Answers the question, but with no uncertainty, or with limits that would fit any study.
    Weak: The conclusion does not follow from the results.
  - name: The report and the notebook
    weight: 12
    Excellent: A classmate could follow the report alone. Every figure makes a point, has units, and says whether its band includes the noise. The notebook runs from the top and gives every number. Sources and help are credited.
    Good: The report is clear and within its length, the notebook runs from the top, and sources and help are credited.
    Fair: The reader must guess at steps, or the notebook needs small repairs.
    Weak: The results cannot be traced to the code.
