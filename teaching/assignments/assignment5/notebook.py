import matplotlib.pyplot as plt
import numpy as np

from teaching.assignments.notebooks import seeded

# %% [markdown]
r"""
## A pump that shakes

A water pump vibrates more at some speeds than at others. Its log has 60 readings, but the operators
have only ever run it slowly or quickly, and now they want to try the speeds in between. You will
build a small Bayesian neural network in NumPy, train it by Bayes by Backprop, and compare it with
dropout. Both the speed $x$ and the vibration $y$ have been rescaled to be of about size 1.

### Question 1. A mask and a divergence, by hand

Warm up with pencil and paper.

- `hand_variance`: at some input, three hidden units have the values $(<<hand_units>>)$, and their
  output weights are $(<<hand_weights>>)$. Each unit is dropped with the probability
  $\delta = <<hand_rate>>$, and divided by $1 - \delta$ if it is kept. What is the variance of the
  output over the masks, without any noise?
- `hand_kl`: under $q$, a weight is Gaussian with the mean $<<hand_mean>>$ and the standard
  deviation $<<hand_std>>$. Its prior is Gaussian with the mean 0 and the standard deviation
  $<<hand_prior>>$. What does it add to the KL term?
"""

# %%
parts = np.array(seeded.hand_units) * np.array(seeded.hand_weights)
hand_variance = seeded.hand_rate / (1 - seeded.hand_rate) * np.sum(parts**2)
alpha, m, s = 1 / seeded.hand_prior**2, seeded.hand_mean, seeded.hand_std
hand_kl = (alpha * m**2 + alpha * s**2 - 1 - np.log(alpha * s**2)) / 2
print(round(hand_variance, 4), round(hand_kl, 4))

# %% [markdown] tags=["solution"]
r"""
**Solution.** Each mask has the variance $\delta / (1 - \delta)$, and multiplies its unit's part of
the output, $c_n \phi_n$. The masks are independent, so the variances add. The KL term is that of
chapter 18, for one weight.
"""

# %% [markdown]
r"""
## The network

Each reading has independent Gaussian noise with the standard deviation $\sigma = <<noise>>$. A test
rig has supplied 40 more readings, at all speeds, which we hold out to judge the predictions.
"""

# %%
speed, vibration = np.loadtxt("pump.csv", delimiter=",", skiprows=1, unpack=True)
test_speed, test_vibration = np.loadtxt("held_out.csv", delimiter=",", skiprows=1, unpack=True)

plt.figure(figsize=(6, 3))
plt.plot(speed, vibration, "k.")
plt.xlabel("speed")
plt.ylabel("vibration")
plt.show()

# %% [markdown]
r"""
### Question 2. The forward pass

The network has one hidden layer of $J$ units, and a smooth activation $g$ in place of the hinge:

$$f(x, w) = c_0 + \sum_{n=1}^J c_n \, g(a_n x + b_n), \qquad
#: if activation == "tanh"
g(z) = \tanh(<<gain>> \, z).$$
#: elif activation == "bump"
g(z) = \exp\left(-\tfrac{1}{2} (<<gain>> \, z)^2\right).$$
#: else
g(z) = \frac{<<gain>> \, z}{\sqrt{1 + (<<gain>> \, z)^2}}.$$
#: endif

All $3J + 1$ weights are kept in one vector, in this order:

$$w = (a_1, \dots, a_J, \; b_1, \dots, b_J, \; c_1, \dots, c_J, \; c_0).$$

Write `network`. Like every function in this assignment, it should work for any $J$, which it can
tell from the length of `w`.
"""


# %%
def unpack(w):
    a, b, c = np.reshape(w[:-1], (3, -1))
    return a, b, c, w[-1]


def activation(z):
    """The value of g, and its derivative."""
    t = seeded.gain * z
    #: if activation == "tanh"
    return np.tanh(t), seeded.gain * (1 - np.tanh(t) ** 2)
    #: elif activation == "bump"
    return np.exp(-(t**2) / 2), -seeded.gain * t * np.exp(-(t**2) / 2)
    #: else
    return t / np.sqrt(1 + t**2), seeded.gain / (1 + t**2) ** 1.5
    #: endif


def network(w, x):
    """The outputs, of shape (N,), for one vector of weights w and the N speeds x."""
    a, b, c, c_0 = unpack(w)
    hidden, _ = activation(np.outer(x, a) + b)  # (N, J)
    return c_0 + hidden @ c


# %% [markdown]
r"""
### Question 3. What does the prior expect?

Under the prior, the weights are independent Gaussians with the mean zero.

| Weights | Standard deviation |
|---|---|
| Each $a_n$ | $<<scales[0]>>$ |
| Each $b_n$ | $<<scales[1]>>$ |
| Each $c_n$ | $<<scales[2]>> / \sqrt{J}$ |
| $c_0$ | $<<scales[3]>>$ |

Those numbers mean little until we see the functions that they make. Draw at least 20,000 networks
with $J = 6$ from the prior, with random numbers of your own, and estimate these:

- `prior_std`: the standard deviation of $f(<<far>>)$.
- `change_std`: the standard deviation of the change $f(<<far>>) - f(<<near>>)$.

The marking allows for the Monte Carlo error. Plot ten of the functions, too. Would the two answers
change if $J$ were 600?
"""


# %%
def prior_stds(n_weights):
    J = n_weights // 3
    sigma_a, sigma_b, sigma_c, sigma_0 = seeded.scales
    return np.array([sigma_a] * J + [sigma_b] * J + [sigma_c / np.sqrt(J)] * J + [sigma_0])


rng = np.random.default_rng(0)
prior_draws = prior_stds(19) * rng.normal(size=(20_000, 19))
pair = np.array([seeded.near, seeded.far])
outputs = np.array([network(w, pair) for w in prior_draws])
prior_std = outputs[:, 1].std()
change_std = np.std(outputs[:, 1] - outputs[:, 0])
print(round(prior_std, 3), round(change_std, 3))

# %% [markdown] tags=["solution"]
r"""
**Solution.** Neither answer depends on $J$. The $J$ units' parts are independent with the mean
zero, so their variances add, and each variance is proportional to $1 / J$. What the width changes
is the distribution's shape, which comes ever closer to a Gaussian. The marking compares with
numerical integration, and allows 4%.
"""

# %% [markdown]
r"""
## Bayes by Backprop

### Question 4. Backpropagation

Write `likelihood_gradient`: the gradient, with respect to $w$, of the log-likelihood of the given
rows. That is the **sum** over the rows of $\log \mathcal{N}(y_i \mid f(x_i, w), \sigma^2)$. You
will need $g'$. Check a few entries by nudging one weight at a time.
"""


# %%
def likelihood_gradient(w, x, y):
    """The gradient of the log-likelihood, with the same shape and order as w."""
    a, b, c, c_0 = unpack(w)
    hidden, slope = activation(np.outer(x, a) + b)  # (N, J)
    pull = (y - c_0 - hidden @ c) / seeded.noise**2  # (N,): the derivative in each output
    inner = pull[:, None] * c * slope  # (N, J): the derivative in each a x + b
    return np.concatenate([x @ inner, inner.sum(axis=0), pull @ hidden, [pull.sum()]])


# %% [markdown]
r"""
### Question 5. The gradient of the bound

Under $q$, weight $j$ is an independent Gaussian with the mean $m_j$ and the standard deviation
$s_j$. To keep $s_j$ positive, we learn a free number $r_j$, and set
#: if softplus
$s_j = \log(1 + e^{r_j})$.
#: else
$s_j = e^{r_j}$.
#: endif
The engineers want a cold posterior, as in chapter 17, so they multiply the KL term by
$<<kl_weight>>$. For a minibatch of $B$ rows out of $N$, and one draw $\epsilon$, the estimate of
their objective is

$$\hat{\mathcal{L}} = \frac{N}{B} \sum_{i \in \mathcal{B}} L_i(m + s \odot \epsilon)
- <<kl_weight>> \; \mathrm{KL}(q \,\Vert\, p(w)).$$

Here $L_i$ is row $i$'s log-likelihood, and $p(w)$ is the prior of question 3, for whatever $J$ the
network has. So each weight has its own precision $\alpha_j$, in place of the one $\alpha$ of
chapter 18. Use the closed form of the KL term. Write `elbo_gradient`, which returns the gradients
of $\hat{\mathcal{L}}$ with respect to $m$ and to $r$.
"""


# %%
def to_std(r):
    """The standard deviation s, and its derivative with respect to r."""
    #: if softplus
    return np.log(1 + np.exp(r)), 1 / (1 + np.exp(-r))
    #: else
    return np.exp(r), np.exp(r)
    #: endif


def elbo_gradient(m, r, x, y, n_rows, epsilon):
    """The pair (gradient in m, gradient in r). x and y are the minibatch, and n_rows is N."""
    s, s_slope = to_std(r)
    alpha = 1 / prior_stds(len(m)) ** 2
    fit = n_rows / len(x) * likelihood_gradient(m + s * epsilon, x, y)
    in_m = fit - seeded.kl_weight * alpha * m
    in_s = fit * epsilon - seeded.kl_weight * (alpha * s - 1 / s)
    return in_m, in_s * s_slope


# %% [markdown] tags=["solution"]
r"""
**Solution.** The drawn weight is $m_j + s_j \epsilon_j$, so the likelihood's gradient reaches $m_j$
unchanged, and reaches $s_j$ multiplied by $\epsilon_j$. The KL term has the derivatives
$\alpha_j m_j$ and $\alpha_j s_j - 1 / s_j$. One more use of the chain rule leads from $s_j$ to
$r_j$.
"""

# %% [markdown]
r"""
### Question 6. The Monte Carlo predictive

Given $S$ draws of the weights, the predictive distribution is the average of $S$ Gaussians. Each is
centred on one network's output, and has the noise's standard deviation $\sigma$. Write
`predictive`, which returns three things for each row: that distribution's mean, its standard
deviation, and the logarithm of its density at the target. When you take a variance over the draws,
divide by $S$.

The log density must stay finite when a target is far from every output, although each Gaussian's
density is then rounded to zero. *Hint:* look up `np.logaddexp.reduce`.
"""


# %%
def predictive(draws, x, y):
    """Three arrays of shape (N,): (mean, std, log_density). draws has one row for each network."""
    outputs = np.array([network(w, x) for w in draws])  # (S, N)
    variance = seeded.noise**2
    log_bells = -((y - outputs) ** 2) / (2 * variance) - np.log(2 * np.pi * variance) / 2
    log_density = np.logaddexp.reduce(log_bells, axis=0) - np.log(len(draws))
    return outputs.mean(axis=0), np.sqrt(outputs.var(axis=0) + variance), log_density


# %% [markdown]
r"""
### Question 7. Train it

The function `train` below climbs your gradient with Adam, for a network with $J = 6$. Its starting
point and its random numbers come from files, so everyone with a correct gradient reaches the same
$q$. A wrong gradient makes both answers here wrong too, so see that the checks of questions 2, 4, 5
and 6 pass before you go on.
"""

# %%
normals = np.loadtxt("normals.csv", delimiter=",", skiprows=1)  # (900, 19)


def train():
    """The pair (m, r) after 900 steps on minibatches of 10 rows."""
    both = np.array([np.loadtxt("start.csv", skiprows=1), np.full(19, -3.0)])
    average, average_square = 0, 0
    for step, epsilon in enumerate(normals):
        rows = np.arange(10) + 10 * (step % 6)
        slope = np.array(elbo_gradient(*both, speed[rows], vibration[rows], 60, epsilon))
        average = 0.9 * average + 0.1 * slope
        average_square = 0.99 * average_square + 0.01 * slope**2
        direction = average / (1 - 0.9 ** (step + 1))
        size = np.sqrt(average_square / (1 - 0.99 ** (step + 1))) + 1e-8
        both = both + 0.03 * (1 - step / 900) * direction / size
    return both[0], both[1]


# %% [markdown]
r"""
Call it, and make 900 draws from $q$, by using each row of `normals` once more as $\epsilon$.

- `epistemic_stds`: the standard deviation of the networks' outputs, without the noise, at each of
  the speeds $<<speeds>>$.
- `test_score`: the average log predictive density of the 40 held-out readings.

Plot the predictive mean and its band, with the held-out readings. The speed 0 is in the middle of
the gap. Is the network much less sure there than it is among the data? Should it be?
"""

# %%
m, r = train()
draws = m + to_std(r)[0] * normals
epistemic_stds = np.std([network(w, np.array(seeded.speeds)) for w in draws], axis=0)
test_score = predictive(draws, test_speed, test_vibration)[2].mean()
print(epistemic_stds.round(4), round(test_score, 4))

grid = np.linspace(-3.5, 3.5, 100)
centre, spread, _ = predictive(draws, grid, np.zeros(100))
plt.figure(figsize=(7, 3))
plt.fill_between(grid, centre - 2 * spread, centre + 2 * spread, alpha=0.3)
plt.plot(grid, centre, label="mean ± 2 standard deviations, noise included")
plt.plot(speed, vibration, "k.", label="training")
plt.plot(test_speed, test_vibration, "C1x", label="held out")
plt.xlabel("speed")
plt.ylabel("vibration")
plt.legend(fontsize="small")
plt.show()

# %% [markdown] tags=["solution"]
r"""
**Solution.** There is no reading within 0.5 of the speed 0, and a resonance could hide there. The
epistemic standard deviation at that speed is <<gap_ratio>> times that among the data.
#: if gap_ratio < 2
So the network is hardly less sure in the gap, although it should be. This is the lack of in-between
uncertainty that chapter 18 describes.
#: else
So this fit does admit some doubt in the gap, as it should. Chapter 18 shows that mean field cannot
be relied on to do so.
#: endif
Independent weights cannot move together so as to change the gap and leave both clusters alone.
"""

# %% [markdown]
r"""
## Dropout

### Question 8. Choosing the rate

A colleague has five wider networks, A to E, with the same activation and the same order of weights.
They were fitted under dropout with the rates $\delta = <<rates>>$, in that order. Each is to
predict with its own rate, and its masks act on the hidden units as in question 1.

With one hidden layer you need not draw any masks, because the output's mean and variance over them
have closed forms. Find those, add the noise, and treat the predictive distribution as a Gaussian.

- `dropout_scores`: for each network, the average log predictive density of the held-out readings.
- `best_network`: the letter of the one that you would use, such as `"A"`.
"""

# %%
dropout_weights = np.loadtxt("dropout.csv", delimiter=",", skiprows=1).T  # (5, 61)

# %%
dropout_scores = []
for w, rate in zip(dropout_weights, seeded.rates, strict=True):
    a, b, c, _ = unpack(w)
    parts = c * activation(np.outer(test_speed, a) + b)[0]  # (40, 20)
    variance = rate / (1 - rate) * np.sum(parts**2, axis=1) + seeded.noise**2
    misses = test_vibration - network(w, test_speed)
    dropout_scores.append(np.mean(-(misses**2) / (2 * variance) - np.log(2 * np.pi * variance) / 2))
best_network = "ABCDE"[np.argmax(dropout_scores)]
print(np.round(dropout_scores, 4), best_network)

# %% [markdown] tags=["solution"]
r"""
**Solution.** Every mask has the mean 1, so the mean is the output with no dropout. The variance is
that of question 1 at each speed, plus $\sigma^2$. It is the rate that sets the width of the band,
and not the amount of data, so the rate has to be chosen on held-out rows. Having chosen on these
rows, we would need fresh ones for a fair comparison with `test_score`.
"""
