title: From Least Squares to Bayesian Neural Networks
author: the project's contributors
copyright: "2026"

execute:
  execute_notebooks: "off" # tools/site/execute.py does it
  stderr_output: error

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

bibtex_bibfiles: [book/references.bib]

repository:
  # The address on GitHub. Setting it turns on Colab, "Edit this page" and the git install line.
  url: ""
  branch: main

latex:
  latex_engine: xelatex
  latex_documents:
    targetname: book.tex

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx.ext.viewcode
    - sphinx.ext.mathjax
    - sphinx-mathjax-offline
    - sphinx_proof
    - sphinx_exercise
  local_extensions:
    tools.site: .
  config:
    include_patterns: ["book/**"]
    templates_path: [book/_templates]
    html_static_path: [book/_static]
    html_context: { default_mode: auto }
    html_theme_options:
      navbar_persistent: []
      home_page_in_toc: true
      use_download_button: true
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    autodoc_typehints: none
    autodoc_member_order: bysource
    napoleon_use_param: false
    napoleon_use_rtype: false
    napoleon_custom_sections: [[Attributes, params_style]]
    latex_additional_files: [book/_latex/bbm.sty, book/_latex/printed.sty]
    latex_show_urls: "no"
    latex_domain_indices: false
    latex_elements:
      papersize: a4paper
      fncychap: "" # it would spell out a primer's letter as a number
      fvset: \fvset{fontsize=\footnotesize} # 84 columns fit the page
      preamble: \usepackage{printed}
      printindex: ""
