runtime! ftplugin/fa.vim
