import matplotlib.pyplot as plt
import numpy as np

from teaching.assignments.notebooks import seeded

# %% [markdown]
r"""
## An ageing battery

A rechargeable cell holds a little less after each *cycle* of charging and emptying. A maker of
electric bicycles has tested a new kind of cell for up to 700 cycles, and must now promise its
customers how long the cells will last. The promise reaches far beyond the tests, so it matters how
sure we can be. You will combine the tests with what the supplier already knows, and set the
warranty.

### Question 1. One weight, by hand

Warm up with pencil and paper. The model is $y = w x$ plus Gaussian noise with the standard
deviation $<<hand_noise>>$. The prior for $w$ is Gaussian, with the mean $<<hand_prior>>$ and the
standard deviation $<<hand_std>>$. You observe $y = (<<hand_y>>)$ at $x = (<<hand_x>>)$.

- `hand_variance`: the posterior variance of $w$.
- `hand_mean`: the posterior mean of $w$.
- `hand_predictive_variance`: the variance of a new observation at $x_* = <<hand_new>>$.
"""

# %%
hand_x, hand_y = np.array(seeded.hand_x), np.array(seeded.hand_y)
alpha, beta = 1 / seeded.hand_std**2, 1 / seeded.hand_noise**2
hand_variance = 1 / (alpha + beta * hand_x @ hand_x)
hand_mean = hand_variance * (alpha * seeded.hand_prior + beta * hand_x @ hand_y)
hand_predictive_variance = seeded.hand_new**2 * hand_variance + 1 / beta
print(np.round([hand_variance, hand_mean, hand_predictive_variance], 5))

# %% [markdown] tags=["solution"]
r"""
**Solution.** Precisions add, so the posterior precision is $\alpha + \beta \sum_i x_i^2$. The mean
is $\alpha \mu_0 + \beta \sum_i x_i y_i$ divided by that precision. A new observation is $w x_*$
plus independent noise, so its variance is $x_*^2$ times the weight's variance, plus $1 / \beta$.
"""

# %% [markdown]
r"""
## The tests

Each of the 18 rows is one test. It gives the number of cycles so far, the *loss*, which is the
percentage of the advertised capacity that has gone, and how many times the technician repeated the
measurement before writing down the average. All cells of this kind follow the same curve.
"""

# %%
from statistics import NormalDist  # noqa: E402

normal = NormalDist()  # normal.cdf(1.96) is 0.975, and normal.inv_cdf(0.975) is 1.96

cycles, loss, repeats = np.loadtxt("battery.csv", delimiter=",", skiprows=1, unpack=True)

plt.figure(figsize=(6, 3))
plt.scatter(cycles, loss, s=12 * repeats)
plt.xlabel("cycles")
plt.ylabel("loss (%)")
plt.title("A larger dot is the average of more measurements")
plt.show()

# %% [markdown]
r"""
### Question 2. The model and the prior

The true loss after $n$ cycles has three parts: an offset, an early loss that slows down, and steady
wear.

#: if early == "root"
$$f(n) = w_0 + w_1 \sqrt{n / <<scale>>} + w_2 \, \frac{n}{1000}.$$
#: elif early == "log"
$$f(n) = w_0 + w_1 \log(1 + n / <<scale>>) + w_2 \, \frac{n}{1000}.$$
#: else
$$f(n) = w_0 + w_1 \left(1 - e^{-n / <<scale>>}\right) + w_2 \, \frac{n}{1000}.$$
#: endif

The supplier's engineer does not speak of covariances. She says: "For each weight, I am
**<<stated>>%** sure that it lies in this range, and it is as likely to lie above the range as
below."

| Weight | From | To |
|---|---|---|
#: for j in range(3)
| $w_<<j>>$ | $<<lows[j]>>$ | $<<highs[j]>>$ |
#: endfor

She adds that cells with a large early loss also tend to wear quickly: the correlation of $w_1$ and
$w_2$ is $<<rho>>$. The offset is independent of both.

Write `features`, and turn her words into a Gaussian prior: `prior_mean`, of shape `(3,)`, and
`prior_cov`, of shape `(3, 3)`. Use `normal.inv_cdf`, and not a rounded value from a table. Much
rests on this prior, so check it: the twelve entries of the two add up to $<<prior_sum>>$.
"""


# %%
def features(cycles):
    """The design matrix, of shape (len(cycles), 3), with the columns in the weights' order."""
    #: if early == "root"
    early = np.sqrt(cycles / seeded.scale)
    #: elif early == "log"
    early = np.log(1 + cycles / seeded.scale)
    #: else
    early = 1 - np.exp(-cycles / seeded.scale)
    #: endif
    return np.column_stack([np.ones(len(cycles)), early, cycles / 1000])


lows, highs = np.array(seeded.lows), np.array(seeded.highs)
prior_mean = (lows + highs) / 2
stds = (highs - lows) / 2 / normal.inv_cdf(0.5 + seeded.stated / 200)
prior_cov = np.diag(stds**2)
prior_cov[1, 2] += seeded.rho * stds[1] * stds[2]
prior_cov[2, 1] += seeded.rho * stds[1] * stds[2]
print(prior_mean, prior_cov.round(4), sep="\n")

# %% [markdown]
r"""
### Question 3. Learning from averages

A test has two independent sources of Gaussian noise. The meter adds noise with the standard
deviation $<<meter>>$, afresh at each of the repeated measurements. The room's temperature adds
noise with the standard deviation $<<room>>$, which is **the same for all the repeats of one test**,
and independent between tests.

Work out the noise variance of a test's average. Then write `update`, which takes any Gaussian
belief about the weights and some tests, and returns the posterior.
"""


# %%
def noise_variance(repeats):
    return seeded.room**2 + seeded.meter**2 / repeats


def update(mean, cov, cycles, loss, repeats):
    """The pair (mean, cov) after the tests. The last three arguments have one entry per test."""
    Phi = features(cycles)
    weighted = Phi.T / noise_variance(repeats)  # (3, N)
    precision = np.linalg.inv(cov)
    new_cov = np.linalg.inv(precision + weighted @ Phi)
    return new_cov @ (precision @ mean + weighted @ loss), new_cov


# %% [markdown] tags=["solution"]
r"""
**Solution.** Averaging $m$ repeats divides the meter's variance by $m$, and leaves the room's as it
is. So test $i$ has the variance $\sigma_i^2 = <<room>>^2 + <<meter>>^2 / m_i$. It adds
$\phi_i \phi_i^\top / \sigma_i^2$ to the precision, and $\phi_i y_i / \sigma_i^2$ to the precision
times the mean.
"""

# %% [markdown]
r"""
### Question 4. How quickly do the cells wear?

Update the engineer's prior by all 18 tests.

- `posterior_mean`: the three weights' posterior mean.
- `wear_interval`: the central **<<level>>%** credible interval for $w_2$, as `[lower, upper]`.
- `chance_above_claim`: the supplier's brochure claims that $w_2$ is at most $<<claim>>$. What is
  the posterior probability that it is larger?

As a check on `update`, give it the first nine tests, and then give it the result and the other
nine. You should reach the same posterior.
"""

# %%
posterior_mean, posterior_cov = update(prior_mean, prior_cov, cycles, loss, repeats)
wear = NormalDist(posterior_mean[2], np.sqrt(posterior_cov[2, 2]))
tail = (1 - seeded.level / 100) / 2
wear_interval = [wear.inv_cdf(tail), wear.inv_cdf(1 - tail)]
chance_above_claim = 1 - wear.cdf(seeded.claim)
print(posterior_mean.round(4), np.round(wear_interval, 4), round(chance_above_claim, 4))

# %% [markdown]
r"""
## Predictions

### Question 5. Two kinds of uncertainty

Write `predict`, which takes a Gaussian belief about the weights, and the cycles and repeats of some
planned tests. For each test, it returns the predictive mean, the standard deviation of
the true loss $f(n)$, and the standard deviation of the average that the technician would write
down. The code after the check draws your predictions, once questions 4 and 5 are done.
"""


# %%
def predict(mean, cov, cycles, repeats):
    """Three arrays, each as long as cycles: (predictive_mean, epistemic_std, total_std)."""
    Phi = features(cycles)
    epistemic_variance = np.sum(Phi @ cov * Phi, axis=1)
    total_variance = epistemic_variance + noise_variance(repeats)
    return Phi @ mean, np.sqrt(epistemic_variance), np.sqrt(total_variance)


# %%
def draw_predictions():
    grid = np.linspace(0, 3000, 200)
    mean, cov = update(prior_mean, prior_cov, cycles, loss, repeats)
    centre, epistemic_std, total_std = predict(mean, cov, grid, np.ones(200))
    plt.figure(figsize=(6, 3))
    for std, label in [(total_std, "one measurement"), (epistemic_std, "the true loss")]:
        lower, upper = centre - 1.96 * std, centre + 1.96 * std
        plt.fill_between(grid, lower, upper, alpha=0.35, label=f"95% band for {label}")
    plt.plot(cycles, loss, "k.")
    plt.xlabel("cycles")
    plt.ylabel("loss (%)")
    plt.legend()
    plt.show()


if posterior_mean is not ...:
    draw_predictions()

# %% [markdown]
r"""
### Question 6. The warranty

A cell is worn out when its **true** loss exceeds <<limit>>%. The maker will promise a number of
cycles from the list 100, 200, ..., 5000, and accepts a probability of at most **<<risk>>%** that
the cells are worn out by then.

- `warranty`: the largest number on the list that it can promise.
- `plug_in_warranty`: the number that it would promise if it took the posterior mean to be the true
  weights.
"""

# %%
promises = np.arange(100, 5001, 100)
centre, epistemic_std, _ = predict(posterior_mean, posterior_cov, promises, np.ones(50))
pessimistic = centre + normal.inv_cdf(1 - seeded.risk / 100) * epistemic_std
warranty = promises[pessimistic <= seeded.limit].max()
plug_in_warranty = promises[centre <= seeded.limit].max()
print(warranty, plug_in_warranty)

# %% [markdown] tags=["solution"]
r"""
**Solution.** The promise is about the true loss, so the meter's noise plays no part, and we use the
epistemic standard deviation. Only too large a loss breaks the promise, so the whole risk goes in
the upper tail. The plug-in warranty ends about where the predictive mean reaches the limit, and so
it would be broken with a probability of up to one half.
"""

# %% [markdown]
r"""
### Question 7. A second-hand battery

A customer buys a battery that has done <<start>> cycles, and will use it until it has done
<<stop>>. The extra loss in that time is $f(<<stop>>) - f(<<start>>)$. Find its posterior mean,
`extra_loss_mean`, and its posterior standard deviation, `extra_loss_std`.

Compare your standard deviation with that of $f(<<stop>>)$ alone. How can the difference be better
known, when it has a second uncertain number in it?
"""

# %%
before, after = features(np.array([seeded.start, seeded.stop]))
difference = after - before
extra_loss_mean = difference @ posterior_mean
extra_loss_std = np.sqrt(difference @ posterior_cov @ difference)
print(round(extra_loss_mean, 4), round(extra_loss_std, 4))
print("the later loss alone:", np.sqrt(after @ posterior_cov @ after).round(4))

# %% [markdown] tags=["solution"]
r"""
**Solution.** The difference is $v^\top w$, where $v$ is the difference of the two feature vectors.
So its variance is $v^\top \Sigma v$. The two predictions share the same weights: if one is too
high, so is the other, and much of the error cancels.
"""

# %% [markdown]
r"""
### Question 8. Which cell is not what it claims to be?

A dealer sends six cells, A to F, and one of them is suspected of being a different kind. Each is
tested at the same five numbers of cycles, and every test averages **<<later_repeats>> repeats**.
The meter and the room add noise as in question 3.
"""

# %%
table = np.loadtxt("returned.csv", delimiter=",", skiprows=1)
later_cycles, later_loss = table[:, 0], table[:, 1:]  # (5,) and (5, 6): one column for each cell
print("cycles:", later_cycles)
print(later_loss)

# %% [markdown]
r"""
Summarise each cell by the plain average of its five tests. Under the posterior of question 4, that
average has a Gaussian predictive distribution. Take care over its variance, because the five
predictions share the same weights.

- `surprises`: for each cell from A to F, its average minus the predictive mean, divided by the
  predictive standard deviation of the average.
- `odd_cell`: the letter of the cell that you suspect, such as `"A"`.
"""

# %%
average_features = features(later_cycles).mean(axis=0)
variance = average_features @ posterior_cov @ average_features
variance += noise_variance(seeded.later_repeats) / 5
surprises = (later_loss.mean(axis=0) - average_features @ posterior_mean) / np.sqrt(variance)
odd_cell = "ABCDEF"[np.argmax(np.abs(surprises))]
print(surprises.round(4), odd_cell)

# %% [markdown] tags=["solution"]
r"""
**Solution.** The average is $\bar{\phi}^\top w$ plus the average of five independent noises, where
$\bar{\phi}$ is the average feature vector. The noise variance is divided by 5, but
$\bar{\phi}^\top \Sigma \bar{\phi}$ is not. The five honest cells have similar surprises, which need
not be centred on zero, because all of them carry the same error in the weights.
"""
