local hints = require("tracelore.hints")
local insets = require("tracelore.insets")

---@type vim.lsp.Config
return {
  cmd = { "tracelore", "lsp" },
  filetypes = { "lore" },
  init_options = { multiline = "notification", arrows = true },
  handlers = {
    ["textDocument/inlayHint"] = hints.receive,
    ["tracelore/blocks"] = function(_, params)
      insets.show(vim.uri_to_bufnr(params.uri), params.blocks)
    end,
    ["tracelore/status"] = function(_, params)
      vim.b[vim.uri_to_bufnr(params.uri)].tracelore_status = params
      vim.cmd.redrawstatus()
    end,
  },
}
