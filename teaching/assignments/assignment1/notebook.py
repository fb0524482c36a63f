import matplotlib.pyplot as plt
import numpy as np

from teaching.assignments.notebooks import seeded

# %% [markdown]
r"""
## A variable star

Some stars swell and shrink, so that their brightness repeats with a fixed period. A small
observatory has measured one such star 120 times in three months, and asks you for its *light
curve*: its brightness as a function of time. You will decide how much detail the data support, find
out how moonlight affects the noise, and then use the neighbouring stars to correct for haze.

### Question 1. Four points, by hand

Warm up with pencil and paper. The inputs are $x = (<<hand_x>>)$, and the targets are
$y = (<<hand_y>>)$. The model is the line $w_0 + w_1 x$ with i.i.d. Gaussian noise.

- `hand_weights`: the least-squares weights, as a list $[w_0, w_1]$.
#: if unbiased
- `hand_variance`: the **unbiased** estimate of the noise variance.
#: else
- `hand_variance`: the **maximum likelihood** estimate of the noise variance.
#: endif
- `hand_ridge_slope`: the slope that minimises the sum of the squared residuals plus
  $<<hand_penalty>> \, w_1^2$. The intercept is free, and is not penalised.
"""

# %%
hand_x, hand_y = np.array(seeded.hand_x), np.array(seeded.hand_y)
dx, dy = hand_x - hand_x.mean(), hand_y - hand_y.mean()
slope = dx @ dy / (dx @ dx)
hand_weights = [hand_y.mean() - slope * hand_x.mean(), slope]
#: if unbiased
hand_variance = np.sum((dy - slope * dx) ** 2) / (4 - 2)
#: else
hand_variance = np.sum((dy - slope * dx) ** 2) / 4
#: endif
hand_ridge_slope = dx @ dy / (dx @ dx + seeded.hand_penalty)
print("sums of dx dy and of dx squared:", dx @ dy, dx @ dx)
print(np.round(hand_weights, 4), round(hand_variance, 4), round(hand_ridge_slope, 4))

# %% [markdown] tags=["solution"]
r"""
**Solution.** Whatever the slope, the best intercept puts the line through $(\bar{x}, \bar{y})$. So
we centre both columns, and one weight is left. Its normal equation is
$\sum_i (x_i - \bar{x})^2 \, w_1 = \sum_i (x_i - \bar{x})(y_i - \bar{y})$, and the penalty adds
$<<hand_penalty>>$ to the sum on the left. The squared residuals are divided by $N = 4$ for the
maximum likelihood estimate, and by $N - P = 2$ for the unbiased one.
"""

# %% [markdown]
r"""
## The light curve

Each row holds a time $t$ in days, the star's brightness in the camera's units, and the brightness
of the sky behind it, from 0 on a dark night to 10 at full moon. The star's period is known to be
$T = <<period>>$ days. Against time the readings look like a cloud. On the right they are plotted
against the time since the latest period began, and a shape appears.
"""

# %%
time, brightness, sky = np.loadtxt("star.csv", delimiter=",", skiprows=1, unpack=True)

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3), sharey=True)
left.plot(time, brightness, ".")
left.set(xlabel="time (days)", ylabel="brightness")
right.plot(time % seeded.period, brightness, ".")
right.set(xlabel="time within the period (days)")
plt.show()

# %% [markdown]
r"""
### Question 2. Features that repeat

A repeating shape can be built from waves that fit once, twice, three times and so on into the
period. The pair $\cos(2 \pi n t / T)$ and $\sin(2 \pi n t / T)$ is called the $n$th *harmonic*.
The telescope's mirror also gathers dust, which makes the readings drift. The observatory describes
#: if drift == "line"
that drift with the feature $d(t) = t / <<scale>>$.
#: elif drift == "parabola"
that drift with the feature $d(t) = (t / <<scale>>)^2$.
#: else
that drift with the feature $d(t) = e^{-t / <<scale>>}$.
#: endif

Write `features`, which takes a NumPy array of times, and returns the design matrix as a NumPy
array. Its columns are, in order: 1, $d(t)$, the cosine and the sine of harmonic 1, the cosine and
the sine of harmonic 2, and so on.
"""


# %%
def features(t, n_harmonics):
    """The design matrix for the times t, of shape (len(t), 2 + 2 * n_harmonics)."""
    #: if drift == "line"
    drift = t / seeded.scale
    #: elif drift == "parabola"
    drift = (t / seeded.scale) ** 2
    #: else
    drift = np.exp(-t / seeded.scale)
    #: endif
    columns = [np.ones(len(t)), drift]
    for n in range(1, n_harmonics + 1):
        angle = 2 * np.pi * n * t / seeded.period
        columns += [np.cos(angle), np.sin(angle)]
    return np.column_stack(columns)


# %% [markdown]
r"""
### Question 3. Cross-validation

More harmonics always fit the training rows better, so we must judge them on rows that are held
back. Write `cross_validate`, which divides the rows into **<<folds>> folds** without shuffling.
#: if blocks
The folds are consecutive blocks of equal size: the first rows are in the first fold, and so on.
#: else
The rows are dealt out like cards: counting from 0, row `i` is in fold `i % <<folds>>`.
#: endif
You may assume that the number of rows is a multiple of <<folds>>.

Predict each fold from a least-squares fit to all the other folds. That gives one miss for every
#: if absolute
row. Return the **mean of the absolute values** of all those misses.
#: else
row. Pool all those misses, and return their **root mean square**.
#: endif
"""


# %%
def cross_validate(Phi, y):
    """The cross-validation error, one number, for the (N, P) matrix Phi and the N targets y."""
    #: if blocks
    fold = np.repeat(np.arange(seeded.folds), len(y) // seeded.folds)
    #: else
    fold = np.arange(len(y)) % seeded.folds
    #: endif
    misses = np.zeros(len(y))
    for k in range(seeded.folds):
        held = fold == k
        w = np.linalg.lstsq(Phi[~held], y[~held], rcond=None)[0]
        misses[held] = y[held] - Phi[held] @ w
    #: if absolute
    return np.mean(np.abs(misses))
    #: else
    return np.sqrt(np.mean(misses**2))
    #: endif


# %% [markdown]
r"""
### Question 4. How many harmonics?

- `cv_errors`: the cross-validation errors of the star's brightness with 1, 2, ..., 8 harmonics, as
  a list or array of eight numbers.
- `best_harmonics`: the number of harmonics that you would choose by them.

Plot the errors, too. Which side of your plot shows bias, and which shows variance?
"""

# %%
cv_errors = [cross_validate(features(time, n), brightness) for n in range(1, 9)]
best_harmonics = 1 + int(np.argmin(cv_errors))
print(np.round(cv_errors, 4), "best:", best_harmonics)
plt.figure(figsize=(5, 2.5))
plt.plot(range(1, 9), cv_errors, "o-")
plt.xlabel("harmonics")
plt.ylabel("cross-validation error")
plt.show()

# %% [markdown] tags=["solution"]
r"""
**Solution.** To the left of the lowest point, the model cannot make the star's shape, and the error
is mostly bias. To the right, each harmonic adds two weights that fit only noise, so the variance of
the fit grows. That rise is gentle, because 120 rows are many for 18 weights.
"""

# %% [markdown]
r"""
## Moonlight

### Question 5. A noise level for each reading

A bright sky may make a reading noisier. Suppose that reading $i$ has independent Gaussian noise
with the standard deviation

$$\sigma_i = a \, g_i, \qquad g_i = \left(1 + \frac{\text{sky}_i}{<<glow>>}\right)^{p}.$$

The power $p$ says how much the sky matters, and $a$ is the noise level on a dark night. Write
`weighted_fit`, which takes $p$ as given, and returns the maximum likelihood estimates of the
weights and of $a$.

*Hint.* Write down the log-likelihood. The best weights do not depend on $a$. Once you have them,
set the derivative with respect to $a$ to zero.
"""


# %%
def weighted_fit(Phi, y, sky, power):
    """The pair (w, a): an array of P weights, and one number."""
    g = (1 + sky / seeded.glow) ** power
    w = np.linalg.lstsq(Phi / g[:, None], y / g, rcond=None)[0]
    return w, np.sqrt(np.mean(((y - Phi @ w) / g) ** 2))


# %% [markdown] tags=["solution"]
r"""
**Solution.** With the residuals $r_i$, the log-likelihood is

$$-\frac{N}{2} \log 2\pi - N \log a - \sum_i \log g_i - \frac{1}{2 a^2} \sum_i (r_i / g_i)^2.$$

Only the last term holds the weights, and it is the squared error of the rows divided by $g_i$. The
derivative in $a$ is $-N/a + \sum_i (r_i / g_i)^2 / a^3$, which is zero when $a^2$ is the mean of
$(r_i / g_i)^2$.
"""

# %% [markdown]
r"""
### Question 6. How much does the sky matter?

Four astronomers propose the powers $p = <<powers>>$. Use **<<harmonics>> harmonics** in this
question, whatever you chose above, so that no part of the star's shape is taken for noise.

- `log_likelihoods`: for each power, in that order, the log-likelihood of all 120 readings at the
  best weights and the best $a$. Keep every term, including the constant.
- `best_power`: the power that the data favour.
- `drift_error`: under that power, the standard error of the weight of $d(t)$. Treat the fitted
  $\sigma_i$ as if they were known exactly.
"""

# %%
powers = seeded.powers
Phi = features(time, seeded.harmonics)
log_likelihoods, noise_stds = [], []
for power in powers:
    w, a = weighted_fit(Phi, brightness, sky, power)
    sigma = a * (1 + sky / seeded.glow) ** power
    z = (brightness - Phi @ w) / sigma
    log_likelihoods.append(np.sum(-0.5 * np.log(2 * np.pi) - np.log(sigma) - z**2 / 2))
    noise_stds.append(sigma)
best = int(np.argmax(log_likelihoods))
best_power = powers[best]
rescaled = Phi / noise_stds[best][:, None]
drift_error = np.sqrt(np.linalg.inv(rescaled.T @ rescaled)[1, 1])
print(np.round(log_likelihoods, 2), "best:", best_power, "standard error:", round(drift_error, 4))

# %% [markdown] tags=["solution"]
r"""
**Solution.** At the best $a$, the squared term is $-N/2$ for every power. So the comparison rests
wholly on $-\sum_i \log \sigma_i$, which is the term that least squares drops. It is a fair
comparison, because the four models have equally many parameters. After dividing each row by
$\sigma_i$ the noise has variance 1, so the weights' covariance is the inverse of $\Phi^\top \Phi$
for the rescaled rows.
"""

# %% [markdown]
r"""
## Haze

Thin haze dims every star in the picture at once. On 70 nights the observatory also measured a
steady star, so it knows what error the haze caused on each of them. It hopes to predict that error
from the brightness of twelve neighbouring stars. But those twelve rise and fall together.
"""

# %%
table = np.loadtxt("neighbours.csv", delimiter=",", skiprows=1)
haze_error, neighbours = table[:, 0], table[:, 1:]  # (70,) and (70, 12)
print("correlations among the first four neighbours:")
print(np.corrcoef(neighbours[:, :4].T).round(2))

# %% [markdown]
r"""
### Question 7. Ridge regression with a prior that is not centred on zero

We expect every neighbour to help a little, so it would be odd to pull their weights towards zero.
Past seasons suggest that each weight is near $<<centre>>$. Write `ridge_predict`, which does this:

1. It standardises each column by the mean and the standard deviation **of the training rows**. Use
   `np.std`, which divides by $N$. Call a standardised row $z_i$.
2. It finds the intercept $c$ and the weights $w$ that minimise
   $\sum_i (y_i - c - z_i^\top w)^2 + \lambda \sum_j (w_j - <<centre>>)^2$.
3. It returns the predictions for the new rows.

*Hint.* Write the objective in terms of $v_j = w_j - <<centre>>$.
"""


# %%
def ridge_predict(X, y, X_new, penalty):
    """One prediction for each row of X_new, after fitting to the (N, D) inputs X and targets y."""
    mean, std = X.mean(axis=0), X.std(axis=0)
    Z = (X - mean) / std
    prior_mean = np.full(X.shape[1], seeded.centre)
    unexplained = y - y.mean() - Z @ prior_mean
    v = np.linalg.solve(Z.T @ Z + penalty * np.eye(X.shape[1]), Z.T @ unexplained)
    return y.mean() + (X_new - mean) / std @ (prior_mean + v)


# %% [markdown] tags=["solution"]
r"""
**Solution.** The standardised columns have mean zero, so the best intercept is $\bar{y}$. In terms
of $v$, the objective is ordinary ridge regression, whose targets are what the prior's mean leaves
unexplained.
"""

# %% [markdown]
r"""
### Question 8. The penalty, and the prior behind it

Train on the **first <<rows>> nights**, and keep all the others as a validation set. Try the
penalties $\lambda = <<penalties>>$.

- `validation_errors`: the root mean squared error on the validation set for each, in that order.
- `best_penalty`: the penalty that you would choose.
- `prior_std`: suppose that the noise has the standard deviation $<<noise>>$. Your chosen fit is
  then the MAP estimate under a Gaussian prior on each weight. What is that prior's standard
  deviation?
"""

# %%
penalties, n = seeded.penalties, seeded.rows
validation_errors = []
for penalty in penalties:
    predicted = ridge_predict(neighbours[:n], haze_error[:n], neighbours[n:], penalty)
    validation_errors.append(np.sqrt(np.mean((haze_error[n:] - predicted) ** 2)))
best_penalty = penalties[np.argmin(validation_errors)]
prior_std = seeded.noise / np.sqrt(best_penalty)
print(np.round(validation_errors, 4), "best:", best_penalty, "prior:", round(prior_std, 4))

# %% [markdown] tags=["solution"]
r"""
**Solution.** The smallest penalty lets noise decide among the collinear weights, and the largest
ignores the data. The penalty is $\lambda = \alpha / \beta$, so the prior's standard deviation is
$1 / \sqrt{\alpha} = \sigma / \sqrt{\lambda}$.
"""
