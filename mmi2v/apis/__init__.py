Prediction = Run = adapt = export = predict = None
