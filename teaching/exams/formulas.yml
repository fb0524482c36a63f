# For each chapter, the labels of the equations that go on a formula sheet, with their captions.
# A paper gets the formulas of the chapters that its questions name.
1:
  eq-least-squares-normal: The normal equations
2:
  eq-likelihood-gaussian: The Gaussian density
  eq-likelihood-unbiased: The unbiased estimate of the noise variance, from the residuals $r$
  eq-likelihood-covariance: The least-squares weights over repeated experiments
3:
  eq-map-ridge: Ridge regression
  eq-map-estimate: The MAP estimate, with prior precision $\alpha$ and noise precision $\beta$
4:
  eq-posterior-isotropic: The posterior's precision and mean, under the prior $\mathcal{N}(0, \alpha^{-1} I)$
5:
  eq-prediction-epistemic: The epistemic variance, with $\Sigma = \Lambda^{-1}$
  eq-prediction-one-row: The posterior predictive distribution
7:
  eq-gaussian-processes-rbf: The squared-exponential kernel
  eq-gaussian-processes-blocks: The covariance of a Gaussian process's targets
  eq-gaussian-processes-posterior: The posterior of a Gaussian process
9:
  eq-kernels-evidence: The log marginal likelihood
11:
  eq-mcmc-balance: Detailed balance
  eq-mcmc-hamiltonian: The total energy
  eq-mcmc-leapfrog: One leapfrog step
  eq-mcmc-ess: The effective sample size
13:
  eq-variational-split: The log evidence and the ELBO
  eq-variational-gaussian-kl: The divergence of $q = \mathcal{N}(m, \Sigma_q)$ from a Gaussian posterior
  eq-variational-mean-field: The best mean-field $q$ for a Gaussian posterior
  eq-variational-gap: Its gap
17:
  eq-network-priors-network: A network with one hidden layer
  eq-network-priors-monte-carlo: The Monte Carlo predictive
18:
  eq-backprop-kl: The KL term
  eq-backprop-minibatch: The estimate of the ELBO from one draw and one minibatch
19:
  eq-dropout-variance: Dropout's predictive mean and variance
  eq-dropout-entropy: The entropy of the average prediction
