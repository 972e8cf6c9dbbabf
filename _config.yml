title: Is the chatbot a Bayesian?
author: the iclbook authors
only_build_toc_files: true
exclude_patterns: [_build, ".*", "**/.*", src, tests, docs, notebooks, benchmarks]

# Give an address such as https://github.com/OWNER/NAME to add Binder and source links to each page.
# On GitHub Actions, GITHUB_REPOSITORY supplies it.
repository:
  url: ""
  branch: main

# The extension runs the pages, side by side and behind the drift gate, and hands myst-nb the results.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath, smartquotes]

latex:
  use_jupyterbook_latex: false

sphinx:
  config:
    # In place of Jupyter Book's list, which includes scripts that call other sites.
    extensions:
      - myst_nb
      - jupyter_book
      - sphinx_book_theme
      - sphinx_copybutton
      - sphinx_external_toc
      - sphinxcontrib.mermaid
      - iclbook.publishing.extension
    language: en
    suppress_warnings: [misc.highlighting_failure, myst.domains] # The gate judges a cell's code.
    nb_custom_formats:
      .md: [nbformat.reads, {as_version: 4}]
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    mermaid_output_format: svg # Drawn in advance. With `raw`, pages would load Mermaid from another site.
    templates_path: [] # Themes add to this list, and `iclbook serve` needs a new one for each build.
    html_math_renderer: mathml
    html_copy_source: false
    html_show_sourcelink: false
    html_use_index: false
    html_show_copyright: false
    html_context:
      default_mode: light # Without JavaScript. With it, the page follows the reader's system.
    html_theme_options:
      home_page_in_toc: true
      search_bar_text: Search the book
      toc_title: On this page
      use_download_button: false
      use_fullscreen_button: false
      article_header_end: [page-links.html, article-header-buttons.html]
      footer_content_items: []
      navigation_with_keys: false
      pygments_light_style: a11y-high-contrast-light
      pygments_dark_style: a11y-high-contrast-dark
