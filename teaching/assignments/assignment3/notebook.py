import matplotlib.pyplot as plt
import numpy as np

from teaching.assignments.notebooks import seeded

# %% [markdown]
r"""
## How thick is the glacier?

A team has dragged a radar down ten kilometres of a glacier, and measured the thickness of the ice
at 45 places. Each measurement is called a *sounding*. They had to skip a stretch that is full of
crevasses, and that is just where they would like to know how much ice there is. You will fit a
Gaussian process, let the data choose its hyper-parameters, and estimate the missing ice.

### Question 1. Two observations, by hand

Warm up with pencil and paper. A Gaussian process has the mean zero, and the prior variance
$<<hand_prior>>$ at every input. At two inputs, whose values of $f$ have the covariance
$<<hand_shared>>$, you observe $y = (<<hand_y>>)$. The noise has the **variance** $<<hand_noise>>$.
The value $f_*$ at a new input has the covariances $(<<cross>>)$ with those two values.

- `hand_mean` and `hand_variance`: the posterior mean and variance of $f_*$.
- `hand_log_evidence`: the log marginal likelihood of the two targets.
"""

# %%
diagonal, shared = seeded.hand_prior + seeded.hand_noise, seeded.hand_shared
hand_y, cross = np.array(seeded.hand_y), np.array(seeded.cross)
determinant = diagonal**2 - shared**2
inverse = np.array([[diagonal, -shared], [-shared, diagonal]]) / determinant
hand_mean = cross @ inverse @ hand_y
hand_variance = seeded.hand_prior - cross @ inverse @ cross
hand_log_evidence = -hand_y @ inverse @ hand_y / 2 - np.log(determinant) / 2 - np.log(2 * np.pi)
print("determinant:", determinant)
print(np.round([hand_mean, hand_variance, hand_log_evidence], 4))

# %% [markdown] tags=["solution"]
r"""
**Solution.** The targets' covariance $\Sigma_y$ is $K$ with the noise variance added to its
diagonal. To invert a two-by-two matrix, swap its diagonal entries, negate the others, and divide by
the determinant. Then the mean is $K_* \Sigma_y^{-1} y$, and the variance is the prior's minus
$K_* \Sigma_y^{-1} K_*^\top$.
"""

# %% [markdown]
r"""
## The survey

The input $x$ is the distance down the glacier in kilometres, and the target is the thickness in
metres. An old map suggests the mean function $m(x) = <<top>> - <<fall>> \, x$.
"""

# %%
distance, thickness = np.loadtxt("survey.csv", delimiter=",", skiprows=1, unpack=True)

plt.figure(figsize=(7, 3))
plt.plot(distance, thickness, "k.", label="soundings")
plt.plot(distance, seeded.top - seeded.fall * distance, label="the old map")
plt.xlabel("distance (km)")
plt.ylabel("thickness (m)")
plt.legend()
plt.show()

# %% [markdown]
r"""
### Question 2. A kernel for bedrock

The rock beneath a glacier is more rugged than the squared-exponential kernel expects. Everything in
chapters 7 and 9 holds for any kernel, so we simply use another. With the amplitude $\sigma_f$, the
length scale $\ell$ and the scaled distance $r = \lvert x - x' \rvert / \ell$, it is

#: if family == "matern3"
$$k(x, x') = \sigma_f^2 \left(1 + \sqrt{3} \, r\right) e^{-\sqrt{3} \, r} + <<offset>>^2.$$

The first term is called the Matérn 3/2 kernel.
#: elif family == "matern5"
$$k(x, x') = \sigma_f^2 \left(1 + \sqrt{5} \, r + \tfrac{5}{3} r^2\right) e^{-\sqrt{5} \, r}
+ <<offset>>^2.$$

The first term is called the Matérn 5/2 kernel.
#: else
$$k(x, x') = \sigma_f^2 \left(1 + \frac{r^2}{<<2 * shape>>}\right)^{-<<shape>>} + <<offset>>^2.$$

The first term is called the rational quadratic kernel.
#: endif
The second is the same for every pair of inputs. It says that the whole of the old map may be too
high or too low by about <<offset>> metres. Write `kernel`.
"""


# %%
def kernel(x_a, x_b, amplitude, length):
    """The kernel between two arrays of inputs, as a matrix of shape (len(x_a), len(x_b))."""
    r = np.abs(x_a[:, None] - x_b[None, :]) / length
    #: if family == "matern3"
    correlation = (1 + np.sqrt(3) * r) * np.exp(-np.sqrt(3) * r)
    #: elif family == "matern5"
    correlation = (1 + np.sqrt(5) * r + 5 * r**2 / 3) * np.exp(-np.sqrt(5) * r)
    #: else
    correlation = (1 + r**2 / (2 * seeded.shape)) ** -seeded.shape
    #: endif
    return amplitude**2 * correlation + seeded.offset**2


# %% [markdown]
r"""
### Question 3. The posterior, with a mean function

Write `posterior`, which returns the posterior mean and the **whole covariance matrix** of the true
thickness $f$ at the new inputs. The prior has the mean function $m(x)$ and your kernel, and `noise`
is the standard deviation of a sounding's noise.

*Hint.* The function $f(x) - m(x)$ is a Gaussian process with the mean zero.
"""


# %%
def old_map(x):
    return seeded.top - seeded.fall * x


def targets_cov(x, amplitude, length, noise):
    return kernel(x, x, amplitude, length) + noise**2 * np.eye(len(x))


def posterior(x, y, x_new, amplitude, length, noise):
    """The pair (mean, cov), of shapes (len(x_new),) and (len(x_new), len(x_new))."""
    cross = kernel(x_new, x, amplitude, length)
    solved = np.linalg.solve(targets_cov(x, amplitude, length, noise), cross.T)
    mean = old_map(x_new) + solved.T @ (y - old_map(x))
    return mean, kernel(x_new, x_new, amplitude, length) - cross @ solved


# %% [markdown]
r"""
## Choosing the hyper-parameters

### Question 4. The log marginal likelihood

Write `log_evidence`, the log marginal likelihood of the targets under the same model. Keep the
constant. A determinant easily overflows, so use `np.linalg.slogdet` or a Cholesky factor.
"""


# %%
def log_density(residuals, cov):
    fit = residuals @ np.linalg.solve(cov, residuals)
    return -(fit + np.linalg.slogdet(cov)[1] + len(cov) * np.log(2 * np.pi)) / 2


def log_evidence(x, y, amplitude, length, noise):
    """The logarithm of the density that this setting gives to the targets y: one number."""
    return log_density(y - old_map(x), targets_cov(x, amplitude, length, noise))


# %% [markdown]
r"""
### Question 5. A search on a grid

Score the survey under all 64 combinations of these values.

| Hyper-parameter | Values |
|---|---|
| Amplitude (m) | <<amplitudes>> |
| Length scale (km) | <<lengths>> |
| Noise (m) | <<noises>> |

- `best_setting`: the winner, as `[amplitude, length, noise]`.
- `best_log_evidence`: its log marginal likelihood.

The cell after the check draws the posterior under your winner.
"""

# %%
amplitudes = seeded.amplitudes
lengths = seeded.lengths
noises = seeded.noises
settings = [[a, length, noise] for a in amplitudes for length in lengths for noise in noises]
scores = [log_evidence(distance, thickness, *setting) for setting in settings]
best_setting = settings[np.argmax(scores)]
best_log_evidence = max(scores)
print(best_setting, round(best_log_evidence, 3))

# %%
if best_setting is not ...:
    grid = np.linspace(0, 10, 200)
    grid_mean, grid_cov = posterior(distance, thickness, grid, *best_setting)
    reach = 1.96 * np.sqrt(np.diag(grid_cov))
    plt.figure(figsize=(7, 3))
    plt.fill_between(grid, grid_mean - reach, grid_mean + reach, alpha=0.3)
    plt.plot(grid, grid_mean)
    plt.plot(distance, thickness, "k.")
    plt.xlabel("distance (km)")
    plt.ylabel("thickness (m)")
    plt.title("The true thickness, with its 95% band (noise not included)")
    plt.show()

# %% [markdown]
r"""
### Question 6. Which way is uphill?

A grid is coarse, and a finer search would climb along the gradient. Write `evidence_gradient`,
which returns the derivatives of the log marginal likelihood with respect to $\log \sigma_f$,
$\log \ell$ and $\log \sigma$, in that order.

Use the formula of chapter 9, for which you need the derivative of $\Sigma_y$ in each of the three.
The chapter's mean is zero, so put $y - m(x)$ in the place of its $y$. For the length scale, use the
chain rule: first find the derivative of $r$ with respect to $\log \ell$.

To check a derivative, nudge that logarithm up and down by $10^{-5}$, and divide the difference
between the two values of `log_evidence` by $2 \times 10^{-5}$. Then look at the gradient at your
winner: which way would each hyper-parameter move?
"""


# %%
def evidence_gradient(x, y, amplitude, length, noise):
    """An array of three derivatives, in the logarithms of amplitude, length and noise."""
    inverse = np.linalg.inv(targets_cov(x, amplitude, length, noise))
    a = inverse @ (y - old_map(x))
    r = np.abs(x[:, None] - x[None, :]) / length
    #: if family == "matern3"
    stretch = 3 * r**2 * np.exp(-np.sqrt(3) * r)
    #: elif family == "matern5"
    stretch = 5 / 3 * r**2 * (1 + np.sqrt(5) * r) * np.exp(-np.sqrt(5) * r)
    #: else
    stretch = r**2 * (1 + r**2 / (2 * seeded.shape)) ** (-seeded.shape - 1)
    #: endif
    derivatives = [
        2 * (kernel(x, x, amplitude, length) - seeded.offset**2),
        amplitude**2 * stretch,
        2 * noise**2 * np.eye(len(x)),
    ]
    return np.array([np.sum((np.outer(a, a) - inverse) * d) / 2 for d in derivatives])


print(evidence_gradient(distance, thickness, *best_setting).round(3))

# %% [markdown] tags=["solution"]
r"""
**Solution.** With $a = \Sigma_y^{-1} (y - m(x))$, each slope is half the sum of the entries of
$a a^\top - \Sigma_y^{-1}$ times those of the derivative of $\Sigma_y$. A term that is proportional
to $\sigma_f^2$ or $\sigma^2$ has twice itself as its derivative in the logarithm. The constant term
depends on neither. Since $r$ is proportional to $1 / \ell$, the derivative in $\log \ell$ is $-r$
times the derivative in $r$. A climb from the winner would raise each hyper-parameter whose slope
is positive, and lower each one whose slope is negative.
"""

# %% [markdown]
r"""
## Using the model

In the next two questions, keep the mean function and the kernel. But use the setting that the team
has published, whatever you found above:
$\sigma_f = <<used[0]>>$, $\ell = <<used[1]>>$ and $\sigma = <<used[2]>>$.

### Question 7. The ice beneath the crevasses

The volume of ice in a stretch is proportional to its average thickness. Take that to be the average
of $f$ at the 41 points `np.linspace(<<start>>, <<stop>>, 41)`. Given the survey, find this
average's posterior mean, `average_mean`, and its posterior standard deviation, `average_std`.

*Hint.* The 41 values are not independent. For two values, the variance of the sum is the sum of
all four entries of their covariance matrix.

Would the standard deviation fall if you used 4,100 points? Try it with a few hundred, under other
names, so that your two answers stay as they are.
"""

# %%
published = seeded.used
stretch_points = np.linspace(seeded.start, seeded.stop, 41)
mean, cov = posterior(distance, thickness, stretch_points, *published)
share = np.full(41, 1 / 41)
average_mean = share @ mean
average_std = np.sqrt(share @ cov @ share)
print(round(average_mean, 2), round(average_std, 4))

# %% [markdown] tags=["solution"]
r"""
**Solution.** The average is $v^\top f_*$ with every $v_i = 1/41$, so its variance is
$v^\top \Sigma_* v$. More points hardly change it. Neighbouring values are almost perfectly
correlated, so their errors do not average out.
"""

# %% [markdown]
r"""
### Question 8. A slip of the pen

A second team flew over the glacier, and wrote down 49 soundings. One was copied wrongly. It need
not be the largest or the smallest, but it should surprise a model that has seen the other 48. Use
the second team's soundings alone.

- `loo_scores`: for each sounding, its value minus its leave-one-out predictive mean, divided by its
  leave-one-out predictive standard deviation, noise included.
- `wrong_row`: the index of the sounding that you suspect, counting from 0.

Look at the scores of its two neighbours. Why do they have the opposite sign?
"""

# %%
second_distance, second_thickness = np.loadtxt("second.csv", delimiter=",", skiprows=1, unpack=True)

# %%
precision = np.linalg.inv(targets_cov(second_distance, *published))
a = precision @ (second_thickness - old_map(second_distance))
loo_scores = a / np.sqrt(np.diag(precision))
wrong_row = int(np.argmax(np.abs(loo_scores)))
print(wrong_row, loo_scores[wrong_row - 1 : wrong_row + 2].round(3))

# %% [markdown] tags=["solution"]
r"""
**Solution.** With $\Lambda = \Sigma_y^{-1}$, the leave-one-out miss is $a_i / \Lambda_{ii}$ and its
variance is $1 / \Lambda_{ii}$, so one inverse gives all 49 scores. A loop of 49 fits is just as
right. The wrong value pulls its neighbours' predictions towards itself, so they seem to err the
other way.
"""

# %% [markdown]
r"""
### Question 9. What melts the ice?

On 60 summer days the team also measured how much more ice melted than usual, in millimetres, with
four standardised inputs: `"sunshine"`, `"warmth"`, `"wind"` and `"humidity"`, in that order. Here
they use the mean zero, noise with the standard deviation $<<melt_noise>>$, and the
squared-exponential kernel with one length scale for each input:

$$k(x, x') = <<melt_amplitude>>^2 \exp\left(-\sum_{d=1}^4 \frac{(x_d - x'_d)^2}{2 \ell_d^2}\right),
\qquad \ell = (<<melt_lengths>>).$$

Automatic relevance determination switches an input off by sending its length scale to infinity. Do
that to each input in turn, and leave everything else as it is. NumPy writes infinity as `np.inf`,
and dividing a number by it gives 0.

- `evidence_changes`: for each input, in the order above, the log marginal likelihood with that
  input switched off, minus the log marginal likelihood with all four on.
- `useless_input`: the name of the input that the model is better without.
"""

# %%
table = np.loadtxt("melt.csv", delimiter=",", skiprows=1)
weather, melt = table[:, :4], table[:, 4]  # (60, 4) and (60,)


# %%
def melt_evidence(lengths):
    differences = (weather[:, None, :] - weather[None, :, :]) / lengths  # (60, 60, 4)
    K = seeded.melt_amplitude**2 * np.exp(-np.sum(differences**2, axis=2) / 2)
    return log_density(melt, K + seeded.melt_noise**2 * np.eye(60))


melt_lengths = np.array(seeded.melt_lengths)
switched_off = [np.where(np.arange(4) == d, np.inf, melt_lengths) for d in range(4)]
evidence_changes = [melt_evidence(off) - melt_evidence(melt_lengths) for off in switched_off]
useless_input = ["sunshine", "warmth", "wind", "humidity"][np.argmax(evidence_changes)]
print(np.round(evidence_changes, 3), useless_input)

# %% [markdown] tags=["solution"]
r"""
**Solution.** Without an input that matters, days that the model takes to be alike have different
targets, and the data-fit term collapses. Without the useless one, the model still fits, and it can
make fewer functions. So its complexity penalty falls, and the evidence rises.
"""
