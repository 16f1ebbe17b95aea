"""Fine-tuning, distillation, export and evaluation of stereotype classifiers."""
