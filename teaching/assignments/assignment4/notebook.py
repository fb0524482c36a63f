import matplotlib.pyplot as plt
import numpy as np

from teaching.assignments.notebooks import seeded

# %% [markdown]
r"""
## When is the next dose due?

A patient is given a drug, and the body slowly clears it. A doctor has fourteen blood samples, and
wants to know when the concentration falls too low to work. The model has only two parameters, but
it is not linear in them, so its posterior has no closed form. You will sample from it, learn to
tell a good run from a bad one, and see what variational inference would have said.

### Question 1. Three states, by hand

Warm up with pencil and paper. Three states $a$, $b$ and $c$ have posterior probabilities that are
proportional to $<<heights>>$. A Metropolis chain proposes each of the two other states with the
probability 1/2.

- `hand_moves`: the chain is at $b$. Give the probabilities that its next draw is $a$, $b$ and $c$,
  as a list.
- `hand_error`: another chain makes <<hand_draws>> draws of a number whose posterior standard
  deviation is $<<hand_std>>$. Its autocorrelation at lag $t$ is $<<hand_rho>>^t$. What is the Monte
  Carlo error of the draws' average? Recall that $r + r^2 + \dots = r / (1 - r)$.
"""

# %%
height_a, height_b, height_c = seeded.heights
to_a, to_c = min(1, height_a / height_b) / 2, min(1, height_c / height_b) / 2
hand_moves = [to_a, 1 - to_a - to_c, to_c]
effective_size = seeded.hand_draws / (1 + 2 * seeded.hand_rho / (1 - seeded.hand_rho))
hand_error = seeded.hand_std / np.sqrt(effective_size)
print(np.round(hand_moves, 4), round(effective_size, 1), round(hand_error, 4))

# %% [markdown] tags=["solution"]
r"""
**Solution.** A move must be proposed, with the probability 1/2, and then accepted, with the ratio
of the heights or 1, whichever is less. All that is left over is the chance of staying. The Monte
Carlo error is the standard deviation divided by the square root of the effective sample size.
"""

# %% [markdown]
r"""
## The model

After $t$ hours, the concentration in milligrams per litre is

#: if law == "exponential"
$$f(t) = A \, e^{-k t}.$$
#: elif law == "hyperbolic"
$$f(t) = \frac{A}{1 + k t}.$$
#: else
$$f(t) = \frac{A}{(1 + k t)^2}.$$
#: endif

Here $A$ is the concentration at the start, and $k$ says how quickly it falls. Each sample has
independent Gaussian noise with the standard deviation $<<noise>>$. Both parameters are positive,
and earlier patients suggest the independent gamma priors

$$p(A) \propto A^{<<shapes[0] - 1>>} e^{-<<rates[0]>> A}, \qquad
p(k) \propto k^{<<shapes[1] - 1>>} e^{-<<rates[1]>> k}.$$
"""

# %%
hours, concentration = np.loadtxt("patient.csv", delimiter=",", skiprows=1, unpack=True)

plt.figure(figsize=(6, 3))
plt.plot(hours, concentration, "k.")
plt.xlabel("hours since the dose")
plt.ylabel("concentration (mg/l)")
plt.show()

# %% [markdown]
r"""
### Question 2. The energy

So that no proposal can make $A$ or $k$ negative, we work with $u_0 = \log A$ and $u_1 = \log k$.
Write `energy`, which returns

$$E(u) = -\log p(y \mid u) - \log p(u).$$

Here $p(u)$ is the prior density **of $u$**, and not of $A$ and $k$. It needs a Jacobian adjustment
for each parameter.

You may drop any terms that do not depend on $u$, because only differences of energies are tested.
When `t` and `y` are empty, your function should give the energy of the prior alone.
"""


# %%
def energy(u, t, y):
    """The energy, one number, at u = (log A, log k), for the times t and the concentrations y."""
    A, k = np.exp(u)
    #: if law == "exponential"
    curve = A * np.exp(-k * t)
    #: elif law == "hyperbolic"
    curve = A / (1 + k * t)
    #: else
    curve = A / (1 + k * t) ** 2
    #: endif
    log_prior = np.dot(seeded.shapes, u) - np.dot(seeded.rates, [A, k])
    return np.sum((y - curve) ** 2) / (2 * seeded.noise**2) - log_prior


# %% [markdown] tags=["solution"]
r"""
**Solution.** Since $dA / du_0 = A$, the density of $u_0$ is $p(A)$ times $A$. That raises the power
of $A$ by one, to <<shapes[0]>>, and likewise the power of $k$ to <<shapes[1]>>.
"""

# %% [markdown]
r"""
### Question 3. One parameter at a time

The chapter's sampler moves all the parameters at once. Another way is to give each its own
Metropolis move in turn, with its own step size. Each move leaves the posterior as it is, and so the
pair does too. One move for each parameter is called a *sweep*.

Write `sweeps`. The random numbers are passed in, so that your chain can be checked exactly. The
step sizes are $h_0 = <<steps[0]>>$ and $h_1 = <<steps[1]>>$. In sweep `s`, take
**first $j = <<first>>$, and then $j = <<1 - first>>$**, and for each of them do this:

1. Propose to add $h_j$ times `normals[s, j]` to $u_j$, leaving the other parameter as it now is.
2. Accept if `uniforms[s, j]` is less than $\exp(E_{\text{current}} - E_{\text{proposed}})$.

Record $u$ once at the end of each sweep, even if both moves were rejected. Do not record the start.

*Hint.* Begin with `u = np.array(start, dtype=float)`, and make each proposal from `u.copy()`.
Changing an array in place also changes every list to which you have appended it.
"""


# %%
def sweeps(energy_of, start, normals, uniforms):
    """The draws, of shape (S, 2). energy_of takes u alone; normals and uniforms are (S, 2)."""
    steps = seeded.steps
    u = np.array(start, dtype=float)
    current = energy_of(u)
    draws = np.empty((len(normals), 2))
    for s in range(len(normals)):
        for j in (seeded.first, 1 - seeded.first):
            proposal = u.copy()
            proposal[j] += steps[j] * normals[s, j]
            proposed = energy_of(proposal)
            if np.log(uniforms[s, j]) < current - proposed:
                u, current = proposal, proposed
        draws[s] = u
    return draws


# %% [markdown]
r"""
### Question 4. The time of the next dose

The drug stops working when $f(t)$ falls to $<<floor>>$. Solve for that time in terms of $A$ and
$k$. Then run at least 20,000 sweeps from $u = (<<start>>)$, with random numbers of your own, and
drop the first 1,000. You can turn `energy` into a function of $u$ alone with
`lambda u: energy(u, hours, concentration)`. Question 7 needs the data in `hours` again, so give
your own times another name.

- `mean_hours`: the posterior mean of that time.
- `quantile_hours`: the time below which **<<level>>%** of its posterior lies. In other words,
  there is a chance of <<level>>% that the drug has stopped working by then.

The marking allows for the Monte Carlo error of such a run.
"""

# %%
rng = np.random.default_rng(0)
moves, coins = rng.normal(size=(20_000, 2)), rng.uniform(size=(20_000, 2))
draws = sweeps(lambda u: energy(u, hours, concentration), seeded.start, moves, coins)[1000:]
A, k = np.exp(draws.T)
#: if law == "exponential"
times = np.log(A / seeded.floor) / k
#: elif law == "hyperbolic"
times = (A / seeded.floor - 1) / k
#: else
times = (np.sqrt(A / seeded.floor) - 1) / k
#: endif
mean_hours = times.mean()
quantile_hours = np.quantile(times, seeded.level / 100)
print(round(mean_hours, 3), round(quantile_hours, 3), "standard deviation:", times.std().round(3))

# %% [markdown] tags=["solution"]
r"""
**Solution.** Each draw of the parameters gives one draw of the time, so no new algebra is needed
for its posterior. The marking compares with sums over a fine grid. It allows 0.25 posterior
standard deviations for the mean, and 0.45 for the quantile.
"""

# %% [markdown]
r"""
## Other people's chains

Four colleagues, A to D, have each run four chains of 1,000 draws on a larger model. Here are their
trace plots for one parameter.
"""

# %%
runs = np.loadtxt("runs.csv", delimiter=",", skiprows=1).T.reshape(4, 4, 1000)  # run, chain, draw

figure, axes = plt.subplots(4, 1, figsize=(8, 7), sharex=True, layout="constrained")
for name, run, axis in zip("ABCD", runs, axes, strict=True):
    axis.plot(run.T, linewidth=0.5, label=[f"chain {j}" for j in range(4)])
    axis.set_ylabel(f"run {name}")
axes[0].legend(ncols=4)
axes[-1].set_xlabel("draw")
plt.show()

# %% [markdown]
r"""
### Question 5. R-hat on half chains

Chains that all drift in the same way agree with each other, and can fool R-hat. Cutting each chain
in half exposes them. Write `split_r_hat`, which does this:

1. It drops the first **<<warm_up>>** draws of each chain, as the warm-up.
2. It cuts what is left of each chain into a first and a second half, of $S$ draws each, and treats
   the halves as separate chains. You may assume that the length is even.
3. It returns $\hat{R} = \sqrt{\left(\frac{S - 1}{S} W + V\right) / W}$. Here $W$ is the average of
   the halves' variances, and $V$ is the variance of their means. For both kinds of variance, divide
   by one less than the number of values, as `np.var` does when you pass it `ddof=1`.
"""


# %%
def split_r_hat(chains):
    """R-hat, one number, for an array of shape (chains, draws) that still has its warm-up."""
    halves = chains[:, seeded.warm_up :].reshape(2 * len(chains), -1)
    S = halves.shape[1]
    within = halves.var(axis=1, ddof=1).mean()
    between = halves.mean(axis=1).var(ddof=1)
    return np.sqrt(((S - 1) / S * within + between) / within)


# %% [markdown]
r"""
### Question 6. Which run can be trusted?

One run is healthy. In another, the steps are far too short. In a third, all the chains are still
drifting after the warm-up. In the fourth, one chain has settled on a different mode.

- `r_hats`: the four runs' values of `split_r_hat`, from A to D.
- `healthy_run` and `drifting_run`: their letters, such as `"A"`.
- `stray_chain`: the run and the number of the chain that is on a different mode, such as `"B0"`.
"""

# %%
r_hats = [split_r_hat(run) for run in runs]
kept = runs[:, :, seeded.warm_up :]
quick = np.diff(kept).std(axis=(1, 2)) > 0.05  # False for the run with short steps
middle = kept.shape[2] // 2
drift = np.abs(kept[:, :, middle:].mean(axis=(1, 2)) - kept[:, :, :middle].mean(axis=(1, 2)))
chain_means = kept.mean(axis=2)
apart = np.abs(chain_means - np.median(chain_means, axis=1, keepdims=True)) * quick[:, None]
run_index, chain_index = np.unravel_index(np.argmax(apart), apart.shape)
healthy_run = "ABCD"[np.argmin(r_hats)]
drifting_run = "ABCD"[np.argmax(drift * quick)]
stray_chain = f"{'ABCD'[run_index]}{chain_index}"
print(np.round(r_hats, 4), healthy_run, drifting_run, stray_chain)

# %% [markdown] tags=["solution"]
r"""
**Solution.** Only one R-hat is below 1.01. R-hat says that the other three have failed, but not
why, and it is enough to read the reasons from the trace plots. Short steps make thin, wandering
lines. A drift tilts all four chains. A stray chain is a healthy-looking band at the wrong height.
"""

# %% [markdown]
r"""
## Variational inference

### Question 7. Scoring four approximations

Return to the patient. A mean-field approximation $q$ makes $u_0$ and $u_1$ independent Gaussians,
with the means $m_j$ and the standard deviations $s_j$. Its ELBO is the expectation of $-E(u)$ under
$q$, plus the entropy of $q$. The entropy is $\log s_0 + \log s_1$ plus a constant, and again you
may drop constants.

Write `elbo`. Each row $z$ of `normals` holds two standard normal numbers, and gives one draw from
$q$, with $u_j = m_j + s_j z_j$. Estimate the expectation by the average of $-E(u)$ over those
draws. Then score these four candidates on the patient's data, using the 400 rows of
`shared_normals` for all of them.

| Candidate | $m$ | $s$ |
|---|---|---|
#: for i in range(4)
| <<i + 1>> | $(<<means[i]>>)$ | $(<<scales[i]>>)$ |
#: endfor

- `elbo_gaps`: the highest of the four ELBOs minus each one's own, in the table's order.
- `best_q`: the number of the candidate whose $\mathrm{KL}(q \,\Vert\, p)$ is lowest, where $p$ is
  the posterior.

One candidate has the posterior's true means and standard deviations. Compare with your draws from
question 4 to find it. Does it win?
"""

# %%
shared_normals = np.loadtxt("normals.csv", delimiter=",", skiprows=1)  # (400, 2)


# %%
def elbo(m, s, t, y, normals):
    """The estimated ELBO, one number, up to a constant. m and s are (2,), and normals is (S, 2)."""
    return np.sum(np.log(s)) - np.mean([energy(m + s * z, t, y) for z in normals])


means = np.array(seeded.means)
scales = np.array(seeded.scales)
bounds = [elbo(means[i], scales[i], hours, concentration, shared_normals) for i in range(4)]
elbo_gaps = max(bounds) - np.array(bounds)
best_q = 1 + int(np.argmax(bounds))
print(elbo_gaps.round(4), "best:", best_q)
print("the draws' means and standard deviations:", draws.mean(0).round(3), draws.std(0).round(3))

# %% [markdown] tags=["solution"]
r"""
**Solution.** The log evidence is the ELBO plus the divergence, and it is the same for all four. So
the highest ELBO has the lowest divergence. The candidate with the true standard deviations loses.
The posterior is a tilted ridge, and a $q$ that is as wide as the ridge but cannot tilt puts much of
its probability where the posterior has none.
"""

# %% [markdown]
r"""
### Question 8. What mean field gets wrong

For another patient, the posterior $p$ of $u$ is Gaussian, with the standard deviations
$(<<other_stds>>)$ and the correlation $<<other_rho>>$. Let $q$ be the best mean-field approximation
to it, which is the one with the highest ELBO. This question can be done by hand.

- `mean_field_stds`: the two standard deviations of $q$.
- `mean_field_kl`: the divergence $\mathrm{KL}(q \,\Vert\, p)$.
#: if sign > 0
- `std_ratio`: the concentration starts to fall at a rate proportional to $A k$. Give the standard
  deviation of $\log (A k)$ under $q$, divided by its standard deviation under $p$.
#: else
- `std_ratio`: the patient's total exposure to the drug grows with $A / k$. Give the standard
  deviation of $\log (A / k)$ under $q$, divided by its standard deviation under $p$.
#: endif
"""

# %%
stds, rho = np.array(seeded.other_stds), seeded.other_rho
mean_field_stds = stds * np.sqrt(1 - rho**2)
mean_field_kl = -np.log(1 - rho**2) / 2
true_variance = np.sum(stds**2) + 2 * seeded.sign * rho * stds[0] * stds[1]
std_ratio = np.sqrt(np.sum(mean_field_stds**2) / true_variance)
print(mean_field_stds.round(5), round(mean_field_kl, 4), round(std_ratio, 4))

# %% [markdown] tags=["solution"]
r"""
**Solution.** Mean field gives each parameter the variance $1 / \Lambda_{jj}$, which for two
parameters is $1 - \rho^2$ times its true variance. The means agree, and the trace in the divergence
is 2, which cancels the $-2$ beside it. What is left is half the logarithm of the ratio of the
determinants, $-\frac{1}{2} \log(1 - \rho^2)$. The logarithm that we want is a sum or a difference
of $u_0$ and $u_1$. Under $p$ its variance includes twice the covariance, and under $q$ it cannot.
"""
