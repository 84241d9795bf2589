title: Bayesian tests and model selection
author: ""
copyright: ""
exclude_patterns: [".*"]  # a notebook that you drop from _toc.yml is listed here

# For "Run this chapter"; see docs/teaching.md. The repository is the git remote unless named here.
# html:
#   baseurl: https://you.github.io/course
# repository:
#   url: https://github.com/you/course
#   branch: main
#   private: true
# launch_buttons:
#   students_repository: https://github.com/you/course-notebooks
#   jupyterhub_url: https://hub.example.org

# Your own decks, and what marks them as yours. The author above is on each; see docs/teaching.md.
# logo: logo.png
# slides:
#   course_code: STAT 431
#   decks:
#     week-1: [testing-framework#sec-tests, testing-framework#quick-level]

# Without this setting every solution is published; with it, only those whose date has come.
# solutions:
#   01-testing-framework: 2027-01-20

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath, amsmath]

sphinx:
  extra_extensions: [lib.publish.extension, sphinx.ext.autodoc, sphinx.ext.napoleon, sphinx.ext.viewcode]
  recursive_update: true
  config:
    language: en
    numfig: false
    html_show_copyright: false
    autodoc_default_options: {members: true, inherited-members: 'float,dict,tuple,Mapping,ArithmeticError,BaseException', member-order: bysource, exclude-members: 'aligned_with,answer,checked_log_m,describes,html,kernel,named,state,states,using,versions,widget,with_whole_ends'}
    napoleon_use_ivar: true
    napoleon_use_rtype: false
    toc_object_entries_show_parents: hide
    autodoc_typehints: none
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    html_theme_options:
      navbar_persistent: []
      use_fullscreen_button: false
      back_to_top_button: false
      footer_content_items: []
