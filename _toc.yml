format: jb-book
root: book/index
parts:
  - caption: Before you start
    numbered: 1
    chapters:
      - file: book/primers/a-probability
      - file: book/primers/b-gaussian
      - file: book/primers/c-gradients
  - caption: I. From a line to a distribution
    numbered: 1
    chapters:
      - file: book/linear/01-least-squares
      - file: book/linear/02-likelihood
      - file: book/linear/03-map
      - file: book/linear/04-posterior
      - file: book/linear/05-prediction
      - file: book/linear/06-evidence
  - caption: II. Gaussian processes
    numbered: 1
    chapters:
      - file: book/gp/07-gaussian-processes
      - file: book/gp/08-kernels
      - file: book/gp/09-hyperparameters
  - caption: III. When there is no closed form
    numbered: 1
    chapters:
      - file: book/inference/10-logistic
      - file: book/inference/11-mcmc
      - file: book/inference/12-hierarchical
      - file: book/inference/13-variational
  - caption: IV. Gaussian processes at scale
    numbered: 1
    chapters:
      - file: book/scale/14-sparse
      - file: book/scale/15-stochastic
      - file: book/scale/16-many-machines
  - caption: V. Bayesian neural networks
    numbered: 1
    chapters:
      - file: book/bnn/17-network-priors
      - file: book/bnn/18-bayes-by-backprop
      - file: book/bnn/19-dropout
      - file: book/bnn/20-laplace-ensembles
      - file: book/bnn/21-deep-networks
  - caption: VI. Using it
    numbered: 1
    chapters:
      - file: book/practice/22-calibration
      - file: book/practice/23-decisions
      - file: book/practice/24-own-table
  - caption: Appendices
    chapters:
      - file: book/appendix/labs
      - file: book/appendix/notation
      - file: book/appendix/identities
      - file: book/appendix/slips
      - file: book/appendix/glossary
      - file: book/appendix/teachers
      - file: book/appendix/bibliography
  - caption: Manual
    chapters:
      - file: book/manual/running
      - file: book/manual/choosing
      - file: book/manual/recipes
      - file: book/manual/tables
      - file: book/manual/targets
      - file: book/manual/linear
      - file: book/manual/gaussian-processes
      - file: book/manual/gpytorch
      - file: book/manual/networks
      - file: book/manual/deep-networks
      - file: book/manual/sampling
      - file: book/manual/calibration
      - file: book/manual/decisions
      - file: book/manual/distributed
      - file: book/manual/saving
      - file: book/manual/limits
      - file: book/manual/benchmarks
        sections:
          - file: book/manual/benchmarks-gp
          - file: book/manual/benchmarks-mcmc
          - file: book/manual/benchmarks-bnn
          - file: book/manual/benchmarks-tables
          - file: book/manual/benchmarks-gpu
      - file: book/manual/reference
        sections:
          - file: book/manual/reference-equations
          - file: book/manual/reference-figures
      - file: book/manual/contributing
        sections:
          - file: book/manual/chapters
          - file: book/manual/equations
          - file: book/manual/figures
          - file: book/manual/writing-labs
          - file: book/manual/site
          - file: book/manual/slides
