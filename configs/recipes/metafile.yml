Collections:
- Name: Recipes
  README: configs/recipes/README.md
Models:
- Name: recipes_auto
  Config: configs/recipes/auto.py
  In Collection: Recipes
- Name: recipes_dirp-small
  Config: configs/recipes/dirp-small.py
  In Collection: Recipes
- Name: recipes_dirp
  Config: configs/recipes/dirp.py
  In Collection: Recipes
- Name: recipes_omrs-small
  Config: configs/recipes/omrs-small.py
  In Collection: Recipes
- Name: recipes_omrs
  Config: configs/recipes/omrs.py
  In Collection: Recipes
- Name: recipes_stata
  Config: configs/recipes/stata.py
  In Collection: Recipes
- Name: recipes_transclip
  Config: configs/recipes/transclip.py
  In Collection: Recipes
