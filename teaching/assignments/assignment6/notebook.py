import matplotlib.pyplot as plt
import numpy as np

from teaching.assignments.notebooks import seeded

# %% [markdown]
r"""
## When will the shopping arrive?

A grocer tells each customer when to expect the van: "52 minutes, give or take 4". Four firms offer
to supply these forecasts, and the grocer has a model of its own. You will find out whose "give or
take" can be believed, repair a model that is wrong, and make a promise that holds whatever the
model.

### Question 1. Scores and ranks, by hand

Warm up with pencil and paper.

- `hand_brier`: four vans were given the probabilities $(<<hand_stated>>)$ of being late. The
  outcomes were $(<<hand_late>>)$, where 1 means late. What is the average Brier score?
- `hand_threshold`: a model's absolute errors on its calibration rows are <<hand_errors>>. What is
  the split conformal threshold $\hat{r}$ for the level **<<hand_level>>%**?
- `hand_rows`: what is the smallest number of calibration rows that gives a finite interval at the
  level **<<hand_high>>%**?
"""

# %%
hand_brier = np.mean((np.array(seeded.hand_stated) - np.array(seeded.hand_late)) ** 2)
errors = sorted(seeded.hand_errors)
k = int(np.ceil((len(errors) + 1) * seeded.hand_level / 100))
hand_threshold = errors[k - 1]
hand_rows = int(np.ceil(seeded.hand_high / (100 - seeded.hand_high)))
print(round(hand_brier, 4), "k:", k, "threshold:", hand_threshold, "rows:", hand_rows)

# %% [markdown] tags=["solution"]
r"""
**Solution.** The threshold is the $k$th smallest error, where $k$ is $(n + 1) \, c$ rounded up. It
exists when $k \le n$, that is, when $(n + 1) \, c \le n$, or $n \ge c / (1 - c)$.
"""

# %% [markdown]
r"""
## Four firms

Delivery times have heavier tails than a Gaussian, so every forecast here is a
#: if family == "logistic"
*logistic* distribution. With the centre $m$, the scale $b$ and $z = (t - m) / b$, its cumulative
distribution function and its density are

$$F(t) = \frac{1}{1 + e^{-z}}, \qquad q(t) = \frac{e^{-z}}{b \, (1 + e^{-z})^2}.$$
#: else
*Laplace* distribution. With the centre $m$, the scale $b$ and $z = (t - m) / b$, its cumulative
distribution function and its density are

$$F(t) = \begin{cases} \frac{1}{2} e^{z} & \text{if } z < 0, \\
1 - \frac{1}{2} e^{-z} & \text{otherwise,} \end{cases} \qquad
q(t) = \frac{e^{-\lvert z \rvert}}{2 b}.$$
#: endif

The firms report neither $m$ nor $b$, but an *estimate* and a *margin*. The estimate is for the van
to reach the street, and the clock stops only at the customer's door. So the forecast's centre is
$m = \text{estimate} + <<walk>>$ minutes. The margin is the "give or take": the forecast puts the
probability **<<stated>>%** between $m - \text{margin}$ and $m + \text{margin}$. All four firms have
forecast the same 600 deliveries.
"""

# %%
table = np.loadtxt("firms.csv", delimiter=",", skiprows=1)
minutes = table[:, 0]  # (600,): how long each delivery took
estimates, margins = table[:, 1::2].T, table[:, 2::2].T  # (4, 600): one row for each of A, B, C, D
print("The first delivery took", minutes[0], "minutes. The forecasts were:")
for firm, estimate, margin in zip("ABCD", estimates[:, 0], margins[:, 0], strict=True):
    print(f"  {firm}: {estimate}, give or take {margin}")

# %% [markdown]
r"""
### Question 2. The probability integral transform

Work out the scale $b$ from the margin. Then write `pit`, which returns $u = F(y)$ for each
delivery.
"""


# %%
def scale(margin):
    c = seeded.stated / 100
    #: if family == "logistic"
    return margin / np.log((1 + c) / (1 - c))
    #: else
    return margin / -np.log(1 - c)
    #: endif


def pit(y, estimate, margin):
    """The PIT of each target. The three arguments and the result all have the shape (N,)."""
    z = (y - estimate - seeded.walk) / scale(margin)
    #: if family == "logistic"
    return (1 + np.tanh(z / 2)) / 2  # this equals 1 / (1 + exp(-z)), and cannot overflow
    #: else
    tail = np.exp(-np.abs(z)) / 2
    return np.where(z < 0, tail, 1 - tail)
    #: endif


# %% [markdown] tags=["solution"]
r"""
**Solution.** If the central interval holds the probability $c$, each tail holds $(1 - c) / 2$. So
we set $F(m + \text{margin}) = (1 + c) / 2$, and solve for $b$.
"""

# %% [markdown]
r"""
### Question 3. Whose forecasts can be believed?

Draw each firm's PIT histogram, with about ten bins.

- `coverages`: for each firm from A to D, the share of the deliveries that fell inside its central
  **<<level>>%** interval.
- `verdict_A` to `verdict_D`: one of `"calibrated"`, `"too narrow"`, `"too wide"`, `"too low"` and
  `"too high"`. The last two mean that the *forecast's centre* tends to be below, or above, the time
  that the delivery took. Exactly one firm is calibrated. Judge by the whole histogram, because
  even that firm's coverage can miss <<level>>% by a few percentage points, by chance.

Could you have reached all four verdicts from the coverages alone?
"""

# %%
pits = [pit(minutes, estimates[i], margins[i]) for i in range(4)]
coverages = [np.mean(np.abs(u - 0.5) <= seeded.level / 200) for u in pits]


def read_histogram(u):
    if abs(u.mean() - 0.5) > 0.07:
        return "too low" if u.mean() > 0.5 else "too high"
    middle = np.mean(np.abs(u - 0.5) < 0.25)  # one half, if the PIT is uniform
    if abs(middle - 0.5) > 0.1:
        return "too wide" if middle > 0.5 else "too narrow"
    return "calibrated"


verdict_A, verdict_B, verdict_C, verdict_D = (read_histogram(u) for u in pits)
print(np.round(coverages, 4))
figure, axes = plt.subplots(1, 4, figsize=(10, 2.2), sharey=True)
for firm, u, axis in zip("ABCD", pits, axes, strict=True):
    axis.hist(u, bins=10, range=(0, 1))
    axis.set(title=f"{firm}: {read_histogram(u)}", xlabel="PIT")
plt.show()

# %% [markdown] tags=["solution"]
r"""
**Solution.** A flat histogram is calibrated, a U is too narrow, and a hump is too wide. If the
centre is too low, the targets land in the forecast's upper tail, and the histogram rises to the
right. Coverage alone would not do: a forecast that is off centre covers too little, whichever way
it is off, and so does one that is too narrow.
"""

# %% [markdown]
r"""
### Question 4. Two proper scores

Write `log_score`, which returns $\log q(y)$ for each delivery. Then write `crps` for a **single**
delivery, from its definition:

$$\mathrm{CRPS}(y) = \int_{-\infty}^{y} F(t)^2 \, dt + \int_{y}^{\infty} (1 - F(t))^2 \, dt.$$

You may find the integrals on paper or numerically. The result must be right to 0.1%, even when the
delivery is more than an hour from the centre. Finally, give `mean_log_scores`: the four firms'
average log scores, from A to D. A higher log score is better. Does the calibrated firm win?
"""


# %%
def log_score(y, estimate, margin):
    """The log score of each target. The three arguments and the result have the shape (N,)."""
    b = scale(margin)
    distance = np.abs(y - estimate - seeded.walk) / b
    #: if family == "logistic"
    return -distance - 2 * np.log1p(np.exp(-distance)) - np.log(b)  # the density is symmetric
    #: else
    return -distance - np.log(2 * b)
    #: endif


def crps(y, estimate, margin):
    """The CRPS of one forecast. The three arguments and the result are single numbers."""
    reach = seeded.walk + 30 * scale(margin)
    left = np.linspace(min(y, estimate) - reach, y, 20_000)
    right = np.linspace(y, max(y, estimate) + reach, 20_000)
    below = np.trapezoid(pit(left, estimate, margin) ** 2, left)
    return below + np.trapezoid((1 - pit(right, estimate, margin)) ** 2, right)


mean_log_scores = [log_score(minutes, estimates[i], margins[i]).mean() for i in range(4)]
print(np.round(mean_log_scores, 4))

# %% [markdown] tags=["solution"]
r"""
**Solution.** The integrand jumps at the target, so each side has its own grid, which ends exactly
there. The calibrated firm states the true distribution here, and a proper score favours the truth
on average. Calibration alone would not be enough to win, since a vague forecast can be calibrated.
"""

# %% [markdown]
r"""
### Question 5. Repairing the grocer's own model

The grocer's model reports an estimate and a margin, which mean just what the firms' do. Its centres
are good, but its margins are all wrong by about one common factor. Use the **first <<split>> rows**
of its record as the calibration set, and the rest as the test set.

- `best_factor`: the number by which to multiply every margin, so as to maximise the average log
  score on the calibration set. It lies between 0.2 and 5. Find it to within 0.005.
- `score_gain`: the average log score on the test set with that factor, minus that without it.
"""

# %%
own_minutes, own_estimate, own_margin = np.loadtxt(
    "own.csv", delimiter=",", skiprows=1, unpack=True
)


# %%
def own_scores(factor):
    return log_score(own_minutes, own_estimate, factor * own_margin)


n = seeded.split
factors = np.arange(0.2, 5, 0.005)
best_factor = factors[np.argmax([own_scores(factor)[:n].mean() for factor in factors])]
score_gain = np.mean(own_scores(best_factor)[n:] - own_scores(1)[n:])
print(round(best_factor, 3), round(score_gain, 4))

# %% [markdown]
r"""
## Late or not

### Question 6. The expected calibration error

The grocer's app also states the probability that a van will be late. Write `calibration_error`. It
#: if equal_counts
sorts the rows by their stated probabilities, and cuts them into **<<bins>> bins with equally many
rows**. You may assume that the number of rows is a multiple of <<bins>>.
#: else
puts the rows into **<<bins>> bins of equal width**, which together span the probabilities from 0
to 1. An empty bin counts for nothing.
#: endif
In each bin it finds the distance between the average stated probability and the share of vans that
were late. It returns the average of these distances, each weighted by its bin's share of the rows.

Give `late_error`, the result for the app's 840 forecasts. Draw the reliability diagram, too. Is the
app too sure of itself, or too timid?
"""

# %%
app_stated, app_late = np.loadtxt("late.csv", delimiter=",", skiprows=1, unpack=True)


# %%
def bins(stated):
    """The indices of the rows in each bin that is not empty."""
    #: if equal_counts
    return np.split(np.argsort(stated), seeded.bins)
    #: else
    number = np.minimum(np.floor(stated * seeded.bins), seeded.bins - 1)
    return [np.flatnonzero(number == i) for i in np.unique(number)]
    #: endif


def calibration_error(stated, late):
    """The expected calibration error, one number. late holds 1 for late, and 0 for on time."""
    distances = [len(rows) * abs(stated[rows].mean() - late[rows].mean()) for rows in bins(stated)]
    return sum(distances) / len(stated)


late_error = calibration_error(app_stated, app_late)
print(round(late_error, 5))
points = [(app_stated[rows].mean(), app_late[rows].mean()) for rows in bins(app_stated)]
plt.figure(figsize=(3, 3))
plt.plot([0, 1], [0, 1], "k:")
plt.plot(*np.transpose(points), "o-")
plt.xlabel("stated probability")
plt.ylabel("share that were late")
plt.show()

# %% [markdown] tags=["solution"]
r"""
**Solution.** A curve that is flatter than the diagonal belongs to an app that is too sure: what it
calls nearly certain happens less often than it says. A steeper curve belongs to a timid one.
"""

# %% [markdown]
r"""
## A promise that holds

### Question 7. Conformal intervals

In a new town, the forecasts' shape is wrong as well as their width. Conformal prediction needs
neither to be right. Here the record gives each forecast's centre directly, so there is nothing to
add to it. We still want wider intervals where the margin is wide, but a tiny margin should not be
trusted. So we use the nonconformity score

#: if added
$$r = \frac{\lvert y - \text{centre} \rvert}{\text{margin} + <<floor>>}.$$
#: else
$$r = \frac{\lvert y - \text{centre} \rvert}{\sqrt{\text{margin}^2 + <<floor>>^2}}.$$
#: endif

Write `conformal`. From the calibration rows, it finds the split conformal threshold $\hat{r}$ for
the given level, such as 0.9. For each new forecast, it returns the ends of the interval of times
whose score would be at most $\hat{r}$. If there are too few calibration rows for the level, the
ends are `-np.inf` and `np.inf`.
"""


# %%
def unit(margin):
    #: if added
    return margin + seeded.floor
    #: else
    return np.sqrt(margin**2 + seeded.floor**2)
    #: endif


def conformal(y, centre, margin, new_centre, new_margin, level):
    """The pair (lower, upper), each as long as new_centre. The first three arrays calibrate."""
    scores = np.sort(np.abs(y - centre) / unit(margin))
    k = int(np.ceil((len(y) + 1) * level - 1e-9))  # a rounding error must not raise a whole number
    threshold = scores[k - 1] if k <= len(y) else np.inf
    return new_centre - threshold * unit(new_margin), new_centre + threshold * unit(new_margin)


# %% [markdown]
r"""
### Question 8. For whom does the promise hold?

The town has five districts, numbered 0 to 4. Calibrate on all of the `past` deliveries, at the
level **<<promise>>%**, and make intervals for the 1,000 `future` ones. Check first that about
<<promise>>% of them are covered.

- `mean_width`: the average width of those intervals, in minutes.
- `district_coverages`: the share of the future deliveries that are covered, in each district from
  0 to 4. All five use the one threshold.
- `worst_district`: the number of the district where that share is lowest.
- `shifted_coverage`: suppose that the grocer had never delivered to that district before. Calibrate
  on the past deliveries of the other four alone. What share of that district's future deliveries is
  covered now?

Neither of these low coverages contradicts the theorem of chapter 22. Why not?
"""

# %%
# Each has the columns "minutes", "centre", "margin" and "district", as in past["minutes"].
past = np.genfromtxt("past.csv", delimiter=",", names=True)
future = np.genfromtxt("future.csv", delimiter=",", names=True)


# %%
def promise(rows):
    """The future intervals' widths, and whether each covers, after calibrating on these rows."""
    known = rows["minutes"], rows["centre"], rows["margin"]
    lower, upper = conformal(*known, future["centre"], future["margin"], seeded.promise / 100)
    return upper - lower, (lower <= future["minutes"]) & (future["minutes"] <= upper)


widths, covered = promise(past)
mean_width = widths.mean()
district_coverages = [covered[future["district"] == d].mean() for d in range(5)]
worst_district = int(np.argmin(district_coverages))
_, covered_after_shift = promise(past[past["district"] != worst_district])
shifted_coverage = covered_after_shift[future["district"] == worst_district].mean()
print("overall:", covered.mean(), "width:", round(mean_width, 3))
print(np.round(district_coverages, 4), worst_district, round(shifted_coverage, 4))

# %% [markdown] tags=["solution"]
r"""
**Solution.** The theorem promises marginal coverage, which is an average over all the districts.
The easy districts are covered more often than promised, and make up for the hard one. In the last
part, the new rows come from a district that the calibration rows never saw. They are not
exchangeable with those rows, and so the theorem promises nothing at all.
"""
