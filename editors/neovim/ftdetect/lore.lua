vim.filetype.add({ extension = { lore = "lore" } })
