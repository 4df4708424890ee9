-- Neovim draws a line's inlay hints once for each version of the text, so it can miss an answer
-- that improves while the text stays the same. Enabling hints again makes it forget what it drew.

local M = {}

local latest = {}

function M.refresh(buffer)
  if vim.lsp.inlay_hint.is_enabled({ bufnr = buffer }) then
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end
end

function M.receive(err, hints, context)
  local buffer = context.bufnr
  -- A refresh asks for the hints again, so only new ones may cause one.
  if vim.api.nvim_buf_is_loaded(buffer) and not vim.deep_equal(hints, latest[buffer]) then
    latest[buffer] = vim.deepcopy(hints)
    M.refresh(buffer)
  end
  return vim.lsp.handlers[context.method](err, hints, context)
end

return M
