if vim.fn.has("nvim-0.12") == 0 then
  vim.notify("Tracelore needs Neovim 0.12 or later.", vim.log.levels.WARN)
  return
end

vim.lsp.enable("tracelore")

local group = vim.api.nvim_create_augroup("tracelore", {})

vim.api.nvim_create_autocmd("FileType", {
  group = group,
  pattern = "lore",
  callback = function()
    require("tracelore.health").warn_if_missing()
  end,
})

-- Neovim ignores new answers for a buffer that is in no window.
vim.api.nvim_create_autocmd("BufWinEnter", {
  group = group,
  pattern = "*.lore",
  callback = function(event)
    require("tracelore.hints").refresh(event.buf)
  end,
})

vim.api.nvim_create_autocmd({ "LspAttach", "LspDetach" }, {
  group = group,
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == "tracelore" then
      require("tracelore")[event.event == "LspAttach" and "attach" or "detach"](client, event.buf)
    end
  end,
})
